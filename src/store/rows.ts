// Queries that are the same for every table whose rows belong to a scope and have a UUID.
import { type InsertObject, type Selectable, type SelectQueryBuilder, sql } from "kysely";
import { batches, type Db, type PublicId, type Tables } from "./store.js";

/** Rows come before those that refer to them. Purging or merging a scope covers every table that is listed here. */
export const SCOPED_TABLES = ["sources", "memories", "links", "records"] as const;

export type ScopedTable = (typeof SCOPED_TABLES)[number];
export type RowOf<Name extends ScopedTable> = Selectable<Tables[Name]>;
export type ScopedRow = Pick<RowOf<ScopedTable>, "id" | "uuid" | "scope_key">;

/** Where the rows of one kind are. */
export interface Placement {
  /** The kind's name in the change log, in sync and in an export. */
  name: string;
  table: ScopedTable;
  /** In a table that several kinds share: the values of the column `kind` that are this one's. */
  variants?: readonly string[];
  /** A row with this value in this column never leaves its database by sync. */
  local?: { column: string; value: string | number };
}

/** Rows may be hundreds of kilobytes each. */
export const PAGE_ROWS = 200;

/** Kysely cannot type a query on a table that is a parameter, so this names one that has the shared columns. */
export const like = (table: ScopedTable): "records" => table as "records";

export const uuidsOf = (rows: readonly { uuid: string }[]): string[] => rows.map(({ uuid }) => uuid);
export const idsOf = (rows: readonly { id: number }[]): number[] => rows.map(({ id }) => id);

export async function inBatches<Key, Row>(
  keys: readonly Key[],
  query: (batch: Key[]) => Promise<Row[]>,
): Promise<Row[]> {
  const found: Row[] = [];
  for (const batch of batches([...new Set(keys)])) for (const row of await query(batch)) found.push(row);
  return found;
}

function rowsBy<Name extends ScopedTable>(db: Db, table: Name, column: "id" | "uuid", keys: readonly PublicId[]) {
  const query = db.selectFrom(like(table)).selectAll();
  return inBatches(keys, (batch) => query.where(column, "in", batch).execute()) as Promise<RowOf<Name>[]>;
}

export const rowsById = <Name extends ScopedTable>(db: Db, table: Name, ids: readonly number[]) =>
  rowsBy(db, table, "id", ids);

/** In any scope. */
export const rowsByUuid = <Name extends ScopedTable>(db: Db, table: Name, uuids: readonly string[]) =>
  rowsBy(db, table, "uuid", uuids);

/** Selects the kind's rows, in every scope. */
export function selectKind(db: Db, { table, variants }: Pick<Placement, "table" | "variants">) {
  const query = db.selectFrom(like(table));
  return variants ? query.where("kind", "in", variants) : query;
}

export function rowOfKind<Name extends ScopedTable>(
  db: Db,
  kind: Pick<Placement, "variants"> & { table: Name },
  id: PublicId,
) {
  const query = selectKind(db, kind).selectAll();
  return query.where(typeof id === "number" ? "id" : "uuid", "=", id).executeTakeFirst() as Promise<
    RowOf<Name> | undefined
  >;
}

/** Links belong to no session. */
export async function rowsOfSession(db: Db, kind: Placement, scopeKey: number, session: string): Promise<ScopedRow[]> {
  if (kind.table === "links") return [];
  return selectKind(db, kind).selectAll().where("scope_key", "=", scopeKey).where("session_id", "=", session).execute();
}

/** The kind's rows in a scope, in the order in which they were written, a page at a time. */
export async function* pagesIn<Name extends ScopedTable>(
  db: Db,
  kind: Placement & { table: Name },
  scopeKey: number,
): AsyncGenerator<RowOf<Name>[]> {
  const query = selectKind(db, kind).select("id").where("scope_key", "=", scopeKey);
  const ids = idsOf(await query.orderBy(sql.ref(kind.table === "sources" ? "position" : "id")).execute());
  for (const page of batches(ids, PAGE_ROWS)) {
    const rows = new Map((await rowsById(db, kind.table, page)).map((row) => [(row as ScopedRow).id, row]));
    yield page.map((id) => rows.get(id) as RowOf<Name>);
  }
}

/** Returns the row as it is afterwards. */
export function updateRow<Row extends ScopedRow>(db: Db, table: ScopedTable, row: Row, columns: object): Promise<Row> {
  const update = db.updateTable(like(table)).set(columns).where("id", "=", row.id);
  return update.returningAll().executeTakeFirstOrThrow() as Promise<ScopedRow> as Promise<Row>;
}

/** Revisions, links and prompts go with the row that owns them. */
export async function deleteRows(db: Db, table: ScopedTable, ids: readonly number[]): Promise<void> {
  for (const batch of batches(ids)) await db.deleteFrom(table).where("id", "in", batch).execute();
}

/** The UUIDs among these that a row of any kind has, in any scope. */
export async function livingAmong(db: Db, uuids: readonly string[]): Promise<Set<string>> {
  const living = new Set<string>();
  for (const table of SCOPED_TABLES) {
    const query = db.selectFrom(table).select("uuid");
    for (const row of await inBatches(uuids, (batch) => query.where("uuid", "in", batch).execute()))
      living.add(row.uuid);
  }
  return living;
}

export async function holdsNothing(db: Db, scopeKey: number): Promise<boolean> {
  for (const table of SCOPED_TABLES) {
    const query = db.selectFrom(table).select("id").where("scope_key", "=", scopeKey);
    if (await query.limit(1).executeTakeFirst()) return false;
  }
  return true;
}

export async function insertRows<Name extends keyof Tables>(
  db: Db,
  table: Name,
  rows: readonly InsertObject<Tables, Name>[],
): Promise<void> {
  for (const batch of batches(rows)) await db.insertInto(table).values(batch).execute();
}

/** An insert that leaves out any row that would break a unique index. */
export const insertMissing = <Name extends keyof Tables>(db: Db, table: Name, rows: InsertObject<Tables, Name>[]) =>
  db
    .insertInto(table)
    .values(rows)
    .onConflict((conflict) => conflict.doNothing());

export async function countOf<Name extends keyof Tables>(
  query: SelectQueryBuilder<Tables, Name, object>,
): Promise<number> {
  return (await query.select(sql<number>`count(*)`.as("count")).executeTakeFirstOrThrow()).count;
}
