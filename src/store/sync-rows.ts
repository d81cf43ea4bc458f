// Rows and revisions by the batch, for merging what another replica has.
import { type Insertable, type Selectable, sql } from "kysely";
import type { Tables } from "./migrations.js";
import type { ScopedTable } from "./scoped-tables.js";
import { batches, type Db } from "./store.js";

export type RevisionTable = "memory_revisions" | "record_revisions";
type Table = ScopedTable | RevisionTable;
export type RowOf<Name extends Table> = Selectable<Tables[Name]>;
export type AnyRevision = RowOf<"memory_revisions"> | RowOf<"record_revisions">;

const OWNER = { memory_revisions: "memory_row", record_revisions: "record_row" } as const;

/** Kysely cannot type a query on a table that is a parameter, so these name one that has the same columns. */
const like = (table: Table): "memory_revisions" => table as "memory_revisions";
const ownerOf = (table: RevisionTable): "memory_row" => OWNER[table] as "memory_row";

async function inBatches<Key, Row>(keys: readonly Key[], query: (batch: Key[]) => Promise<Row[]>): Promise<Row[]> {
  const found: Row[] = [];
  for (const batch of batches([...new Set(keys)])) for (const row of await query(batch)) found.push(row);
  return found;
}

function rowsBy<Name extends Table>(db: Db, table: Name, column: "id" | "uuid", keys: readonly (number | string)[]) {
  const query = db.selectFrom(like(table)).selectAll();
  return inBatches(keys, (batch) => query.where(column, "in", batch).execute()) as Promise<RowOf<Name>[]>;
}

export const rowsById = <Name extends Table>(db: Db, table: Name, ids: readonly number[]): Promise<RowOf<Name>[]> =>
  rowsBy(db, table, "id", ids);

/** In any scope. */
export const rowsByUuid = <Name extends Table>(db: Db, table: Name, uuids: readonly string[]): Promise<RowOf<Name>[]> =>
  rowsBy(db, table, "uuid", uuids);

/** Returns each new row's id by its UUID. */
export async function insertRows<Name extends Table>(
  db: Db,
  table: Name,
  rows: readonly Insertable<Tables[Name]>[],
): Promise<Map<string, number>> {
  const insert = db.insertInto(like(table)).returning(["id", "uuid"]);
  const stored = await inBatches(rows, (batch) => insert.values(batch as never).execute());
  return new Map(stored.map(({ uuid, id }) => [uuid, id]));
}

export type Lineage = Pick<RowOf<RevisionTable>, "id" | "uuid" | "revision" | "parent_uuid" | "settles"> & {
  owner: number;
};

/** Every revision of these rows, without its content, in the order in which they were stored. */
export function lineageOf(db: Db, table: RevisionTable, owners: readonly number[]): Promise<Lineage[]> {
  const owner = ownerOf(table);
  const query = db
    .selectFrom(like(table))
    .select(["id", "uuid", "revision", "parent_uuid", "settles", `${owner} as owner`]);
  return inBatches(owners, async (batch) =>
    (await query.where(owner, "in", batch).execute()).sort((a, b) => a.id - b.id),
  );
}

export async function updateLineage(
  db: Db,
  id: number,
  fields: Pick<Lineage, "uuid" | "parent_uuid" | "settles">,
): Promise<void> {
  await db.updateTable("memory_revisions").set(fields).where("id", "=", id).execute();
}

export async function renameRow(db: Db, table: "links" | "sources", id: number, uuid: string): Promise<void> {
  await db.updateTable(table).set({ uuid }).where("id", "=", id).execute();
}

/** These rows, and those of the scope that were folded together with them: each side's revision settles the other's. */
export async function withFolded(
  db: Db,
  table: RevisionTable,
  scopeKey: number,
  ids: readonly number[],
): Promise<number[]> {
  const all = new Set(ids);
  for (let next = ids; next.length > 0; ) {
    const settled = (await lineageOf(db, table, next)).flatMap(
      ({ settles }) => JSON.parse(settles ?? "[]") as string[],
    );
    const owners = (await rowsByUuid(db, like(table), settled)).map((row) => row[ownerOf(table)]);
    const others = await rowsById(
      db,
      table === "memory_revisions" ? "memories" : "records",
      owners.filter((id) => !all.has(id)),
    );
    next = others.flatMap((row) =>
      row.scope_key === scopeKey && (!("kind" in row) || row.kind === "handoff") ? row.id : [],
    );
    for (const id of next) all.add(id);
  }
  return [...all];
}

/** For each of these memories that was ever personal, the number of the last revision in which it was. */
export async function lastPersonalRevisions(db: Db, memoryRows: readonly number[]): Promise<Map<number, number>> {
  const query = db
    .selectFrom("memory_revisions")
    .select(["memory_row", db.fn.max("revision").as("revision")])
    // Inside a JSON string the quotes would be escaped, so only the field itself matches.
    .where("state", "like", '%"personal":true%')
    .groupBy("memory_row");
  const rows = await inBatches(memoryRows, (batch) => query.where("memory_row", "in", batch).execute());
  return new Map(rows.map((row) => [row.memory_row, row.revision]));
}

/** The topic keys among these that several shared, active memories of the scope have. */
export async function crowdedTopics(db: Db, scopeKey: number, topics: readonly string[]): Promise<string[]> {
  const query = db
    .selectFrom("memories")
    .select("topic_key")
    .where("scope_key", "=", scopeKey)
    .where("personal", "=", 0)
    .where("retired_at", "is", null)
    .groupBy("topic_key")
    .having(db.fn.countAll(), ">", 1);
  return (await inBatches(topics, (batch) => query.where("topic_key", "in", batch).execute())).map(
    (row) => row.topic_key,
  );
}

/** Oldest first. */
export async function contestedIn<Name extends "memories" | "records">(
  db: Db,
  table: Name,
  scopeKeys: readonly number[],
  limit: number,
): Promise<RowOf<Name>[]> {
  const query = db
    .selectFrom(table as "memories")
    .select("id")
    .where("contested", "=", sql.lit(1));
  const ids = await inBatches(scopeKeys, (batch) => query.where("scope_key", "in", batch).execute());
  const first = ids
    .map(({ id }) => id)
    .sort((a, b) => a - b)
    .slice(0, limit);
  return (await rowsById(db, table as "memories", first)).sort((a, b) => a.id - b.id) as RowOf<Name>[];
}

export async function countContested(db: Db): Promise<number> {
  let count = 0;
  for (const table of ["memories", "records"] as const) {
    const query = db.selectFrom(table).select(db.fn.countAll<number>().as("count"));
    count += (await query.where("contested", "=", sql.lit(1)).executeTakeFirstOrThrow()).count;
  }
  return count;
}
