// What can still be read of a database of any format, table by table.
import { openDatabase } from "../../sqlite/driver.js";
import { type Cell, Pages, type Tree, type Value } from "../../sqlite/pages.js";
import { attempt } from "../../system/errors.js";
import type { Table } from "../schema/declare.js";
import { refuseNewerFormat } from "../schema/migrate.js";
import { TABLES } from "../schema/tables.js";

export type Row = Record<string, Value> & { id: number };

interface Column {
  name: string;
  type: string;
  required: boolean;
}

/** What the indexes of a table say of its rows. If `whole`, the table had these rows and no others. */
export interface Register {
  rows: Map<number, Row>;
  whole: boolean;
}

const JSON_COLUMNS = new Set("state tags citations evidence action rivals settles trace value".split(" "));

/** The columns of format 1. A migration puts those that it adds after these, and a new database in their declared place. */
const FORMAT_1: Record<string, string> = {
  sources: "id uuid scope_key position source_id session_id author occurred_at content",
  sessions: "id uuid session_id scope_id directory started_at ended_at summary",
  memories: `id uuid scope_key revision revision_uuid type personal topic_key confidence origin fingerprint session_id
    created_at updated_at retired_at rivals contested title tags citations evidence content`,
  memory_revisions: "id uuid memory_row revision parent_uuid settles reason created_at state",
  records: `id uuid scope_key kind name session_id revision revision_uuid status created_at updated_at rivals contested
    state`,
  record_revisions: "id uuid record_row revision parent_uuid settles status created_at state",
  links: "id uuid scope_key from_row to_row type weight confidence origin reasoning created_at",
};

/** The orders in which a table's columns may be stored, for when the file no longer says. */
function likelyLayouts(table: string, { columns }: Table): Column[][] {
  const today = Object.entries(columns).map(([name, { spec }]) => ({
    name,
    type: spec.type,
    required: !spec.nullable && spec.default === undefined,
  }));
  const all = [{ name: "id", type: "integer", required: false }, ...today];
  const place = ({ name }: Column): number => (FORMAT_1[table]?.split(/\s+/).includes(name) ? 0 : 1);
  return table in FORMAT_1 ? [all, all.toSorted((a, b) => place(a) - place(b))] : [all];
}

/** Stored text never holds a NUL, and a zeroed page at the end of a long one shows in no other way. */
function suits({ name, type, required }: Column, value: Value | undefined): boolean {
  if (value === null || value === undefined) return !required;
  if (typeof value === "number") return /int|double|^$/.test(type);
  if (typeof value !== "string") return /blob|bytes/.test(type);
  if (JSON_COLUMNS.has(name)) return attempt(() => JSON.parse(value)) !== undefined;
  return /text|^$/.test(type) && !value.includes("\0");
}

function rowOf(layout: Column[], { id, values }: Cell): Row | undefined {
  if (!values || values.length > layout.length) return undefined;
  if (!layout.every((column, index) => suits(column, values[index]))) return undefined;
  return { ...Object.fromEntries(values.map((value, index) => [layout[index]?.name, value])), id };
}

/** Many tables have the same types of columns, so a page of unknown origin is held to the look of their values too. */
const looksRight = (row: Row | undefined): boolean =>
  row !== undefined &&
  Object.entries(row).every(([name, value]) => {
    if (value === null) return true;
    if (name === "uuid") return /^[0-9a-f-]{36}$/.test(String(value));
    return !name.endsWith("_at") || /^\d{4}-\d\d-\d\dT/.test(String(value));
  });

export class Salvage {
  private readonly pages: Pages;
  private readonly seen = new Set<number>();
  private readonly tables = new Map<string, Tree & { layout: Column[] }>();
  private readonly indexes: (Tree & { table: string; columns: string[]; partial: boolean })[] = [];
  private readonly registers = new Map<string, Register>();
  /** Tables whose tree is whole, but which had a row that could not be read. */
  private readonly flawed = new Set<string>();
  private readonly hasWholeSchema: boolean;
  private adopted?: { table: string; layout: Column[]; page: number }[];

  constructor(readonly file: string) {
    this.pages = new Pages(file);
    refuseNewerFormat(this.pages.version ?? 0, file);
    const schema = this.pages.tree(1, "table", this.seen);
    const found = schema.whole ? schema.pages : [...schema.pages, ...this.pages.strays(this.seen)];
    const entries = found.flatMap((page) =>
      [...this.pages.cells(page)].map(({ values = [] }) => (values.length === 5 ? values : [])),
    );
    const understood = this.readSchema(entries.filter(([type]) => type === "table" || type === "index"));
    this.hasWholeSchema = schema.whole && understood && entries.length > 0 && entries.every(({ length }) => length > 0);
  }

  /** An empty database in memory is given the same definitions, and tells what they mean. */
  private readSchema(entries: Value[][]): boolean {
    const model = openDatabase(":memory:", {});
    let understood = true;
    for (const kind of ["table", "index"] as const) {
      for (const [, name, table, root, sql] of entries.filter(([type, , , , sql]) => type === kind && sql !== null)) {
        // SQLite makes its own table along with the first that needs it.
        if (name !== "sqlite_sequence" && !attempt(() => model.prepare(String(sql)).run())) {
          understood = false;
          continue;
        }
        const tree = this.pages.tree(Number(root), kind, this.seen);
        if (kind === "table") {
          const query = `SELECT name, lower(type) AS type, "notnull" AND dflt_value IS NULL AS required FROM pragma_table_info(?)`;
          this.tables.set(String(name), { ...tree, layout: model.prepare(query).all(name) as Column[] });
        } else {
          const columns = model.prepare("SELECT name FROM pragma_index_info(?)").pluck().all(name) as string[];
          this.indexes.push({ ...tree, table: String(table), columns, partial: / where /i.test(String(sql)) });
        }
      }
    }
    model.close();
    return understood;
  }

  /** Whether `rows` gave all that the table had. Ask after reading them. */
  isWhole(table: string): boolean {
    return (this.tables.get(table)?.whole ?? this.hasWholeSchema) && !this.flawed.has(table);
  }

  /** The rows that the table's own tree leads to. */
  *rows(table: string): Generator<Row> {
    const { pages = [], layout = [] } = this.tables.get(table) ?? {};
    for (const page of pages) {
      for (const cell of this.pages.cells(page)) {
        const row = rowOf(layout, cell);
        if (row) yield row;
        else this.flawed.add(table);
      }
    }
  }

  register(table: string): Register {
    const register = this.registers.get(table) ?? { rows: new Map(), whole: false };
    if (this.registers.has(table)) return register;
    this.registers.set(table, register);
    for (const { pages, columns, partial, whole } of this.indexes.filter((index) => index.table === table)) {
      let readable = true;
      for (const page of pages) {
        for (const { id, values } of this.pages.cells(page)) {
          if (values?.length !== columns.length + 1) readable = false;
          else {
            const known = Object.fromEntries(columns.map((name, index) => [name, values[index] as Value]));
            register.rows.set(id, { ...register.rows.get(id), ...known, id });
          }
        }
      }
      register.whole ||= whole && readable && !partial;
    }
    return register;
  }

  /** Rows on pages that were cut off from their tree, and that can be only this table's. Some may have been deleted. */
  *strayRows(table: string): Generator<Row> {
    this.adopted ??= this.pages.strays(this.seen).flatMap((page) => this.ownerOf(page) ?? []);
    for (const { layout, page } of this.adopted.filter((each) => each.table === table)) {
      for (const cell of this.pages.cells(page)) {
        const row = rowOf(layout, cell);
        if (row) yield row;
      }
    }
  }

  private ownerOf(page: number): { table: string; layout: Column[]; page: number } | undefined {
    const cells = [...this.pages.cells(page)].filter(({ values }) => values && !String(values).includes("\0"));
    const fitting = Object.entries<Table>(TABLES).flatMap(([table, declared]) => {
      const known = this.tables.get(table);
      if (cells.length === 0 || (known?.whole ?? this.hasWholeSchema)) return [];
      const layouts = known ? [known.layout] : likelyLayouts(table, declared);
      const layout = layouts.find((each) => cells.every((cell) => looksRight(rowOf(each, cell))));
      return layout ? { table, layout, page } : [];
    });
    const isRegistered = ({ table, layout }: (typeof fitting)[number]): boolean => {
      const row = rowOf(layout, cells[0] as Cell) as Row;
      return row.uuid !== undefined && this.register(table).rows.get(row.id)?.uuid === row.uuid;
    };
    return fitting.length === 1 ? fitting[0] : fitting.find(isRegistered);
  }

  close(): void {
    this.pages.close();
  }
}
