// Brings a database of any older format to today's. A new database is the case where everything is missing.
import { createHash } from "node:crypto";
import { type ColumnDefinitionBuilder, type CreateTableBuilder, sql } from "kysely";
import { CortexError } from "../../system/errors.js";
import type { Db } from "../store.js";
import type { ColumnSpec, Index, Table } from "./declare.js";
import { TABLES } from "./tables.js";
import { UPGRADES } from "./upgrades.js";

/** Raise it with the first change to tables or stored state after a release. Older versions then refuse the database. */
export const FORMAT_VERSION = 2;

/** Format 1 kept no list of its steps. These are the ones that it had taken. */
const STEPS_OF_FORMAT_1 = ["team tables", "search index 1"];

/**
 * Recomputes something that a layer above the store derives from stored rows, such as the search index. It runs for
 * each tenant on the finished tables, whenever a database has not recorded its name, and must be safe to repeat.
 */
export interface Rebuild {
  name: string;
  run(db: Db): Promise<unknown>;
}

/** What differs between SQLite and PostgreSQL. */
export interface Backend {
  bytesType: "blob" | "bytea";
  /** Statements that only this back end has, by the name under which each is recorded. */
  ownDdl: Record<string, string>;
  /** The columns of Cortex's tables as they are now. */
  columns(): Promise<{ table: string; column: string }[]>;
  /** Creates the table with its `id`, and with the columns that `define` adds. */
  createTable(name: string, define: (table: TableBuilder) => TableBuilder): Promise<void>;
  indexColumns(index: Index): string[];
  /** While `work` runs, queries see and write one tenant's rows only. */
  forEachTenant(work: () => Promise<unknown>): Promise<void>;
}

type TableBuilder = CreateTableBuilder<string, string>;

const DECLARED: [string, Table][] = Object.entries(TABLES);

/** The name changes with the declarations, so a database from between two releases also gets what it lacks. */
const TABLES_STEP = `tables ${createHash("sha256").update(JSON.stringify(TABLES)).digest("hex").slice(0, 16)}`;

export function refuseNewerFormat(version: number, location: string): void {
  if (version <= FORMAT_VERSION) return;
  throw new CortexError(
    "config",
    `${location} was written by a newer version of Cortex (format ${version}; this one reads up to ${FORMAT_VERSION}). ` +
      "It was left untouched. Upgrade Cortex to open it.",
  );
}

export interface Migration {
  /** 0 for a new database. */
  from: number;
  /** Call inside a transaction that excludes other migrations, and store `FORMAT_VERSION` in the same one. */
  run(): Promise<void>;
}

/** What a database in format `from` still needs, or `undefined` when it is up to date. Only reads. */
export async function dueMigration(
  db: Db,
  backend: Backend,
  from: number,
  rebuilds: readonly Rebuild[],
): Promise<Migration | undefined> {
  const recorded = from < 2 ? [] : (await sql<{ name: string }>`select name from cortex_steps`.execute(db)).rows;
  const taken = from === 1 ? STEPS_OF_FORMAT_1 : recorded.map(({ name }) => name);
  const isDue = ({ name }: { name: string }): boolean => !taken.includes(name);
  const ownDdl = Object.entries(backend.ownDdl).map(([name, ddl]) => ({ name, ddl }));
  const due = [{ name: TABLES_STEP }, ...ownDdl, ...UPGRADES, ...rebuilds].filter(isDue).map(({ name }) => name);
  if (due.length === 0 && from === FORMAT_VERSION) return undefined;

  async function run(): Promise<void> {
    const upgrades = from === 0 ? [] : UPGRADES.filter(isDue);
    for (const { before } of upgrades) await before?.(db);
    await addTablesAndColumns(db, backend);
    for (const { ddl } of ownDdl.filter(isDue)) await sql.raw(ddl).execute(db);
    for (const { rows } of upgrades) if (rows) await backend.forEachTenant(() => rows(db));
    for (const { after } of upgrades) await after?.(db);
    // An old table gets its new indexes last, because its rows may become unique only through an upgrade.
    for (const [name, table] of DECLARED) await addIndexes(db, backend, name, table);
    for (const rebuild of from === 0 ? [] : rebuilds.filter(isDue)) await backend.forEachTenant(() => rebuild.run(db));

    if (from < 2) await sql`create table cortex_steps (name text primary key)`.execute(db);
    for (const name of from < 2 ? [...taken, ...due] : due) {
      await sql`insert into cortex_steps values (${name})`.execute(db);
    }
  }
  return { from, run };
}

const constraintsOf = (spec: ColumnSpec) => (plain: ColumnDefinitionBuilder) => {
  let column = spec.nullable ? plain : plain.notNull();
  if (spec.default !== undefined) column = column.defaultTo(spec.default);
  return spec.owner ? column.references(`${spec.owner}.id`).onDelete("cascade") : column;
};

async function addTablesAndColumns(db: Db, backend: Backend): Promise<void> {
  const present = await backend.columns();
  for (const [name, table] of DECLARED) {
    const has = present.filter((row) => row.table === name).map((row) => row.column);
    const missing = Object.entries(table.columns)
      .filter(([column]) => !has.includes(column))
      .map(([column, { spec }]) => {
        return [column, spec.type === "bytes" ? backend.bytesType : spec.type, constraintsOf(spec)] as const;
      });
    if (has.length > 0) {
      for (const column of missing) {
        const change = db.schema.alterTable(name);
        await change.addColumn(...column).execute();
      }
    } else {
      await backend.createTable(name, (empty) => missing.reduce((built, column) => built.addColumn(...column), empty));
      await addIndexes(db, backend, name, table);
    }
  }
}

async function addIndexes(db: Db, backend: Backend, name: string, { indexes }: Table): Promise<void> {
  for (const index of indexes) {
    let create = db.schema.createIndex([name, ...index.on].join("_")).ifNotExists();
    create = create.on(name).columns(backend.indexColumns(index));
    if (index.only) create = create.where(sql.ref(index.only[0]), "=", index.only[1]);
    if (index.having) create = create.where(sql.ref(index.having), "is not", null);
    await (index.unique ? create.unique() : create).execute();
  }
}
