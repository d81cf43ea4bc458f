// Finding the rows that hold a text, and the column `hidden_at`.
import { sql } from "kysely";
import { idsOf, inBatches, like, type RowOf } from "./rows.js";
import type { SourceRow } from "./sources.js";
import { batches, type Db } from "./store.js";

export const HIDEABLE = ["memories", "sources", "records"] as const;
export type Hideable = (typeof HIDEABLE)[number];
/** A row that can hold a user's text. */
export type Holder = { [Table in Hideable]: { table: Table; row: RowOf<Table> } }[Hideable];

const PAGE = 500;
const TEXT: Record<Hideable, string> = {
  sources: "content",
  memories: "title || ' ' || content || ' ' || tags",
  records: "state",
};

const holders = (table: Hideable, rows: readonly object[]): Holder[] => rows.map((row) => ({ table, row }) as Holder);
const rowsIn = (db: Db, table: Hideable, scopeKey: number) =>
  db.selectFrom(like(table)).selectAll().where("scope_key", "=", scopeKey);

/** The rows whose text, in lower case, is LIKE every pattern. Hidden and retired ones are among them. */
export async function* rowsLike(
  db: Db,
  table: Hideable,
  scopeKey: number,
  patterns: readonly string[],
  among?: readonly number[],
): AsyncGenerator<Holder> {
  let query = db.selectFrom(like(table)).select("id");
  for (const pattern of patterns) query = query.where(sql<boolean>`lower(${sql.raw(TEXT[table])}) like ${pattern}`);
  const found = among
    ? await inBatches(among, (batch) => query.where("id", "in", batch).execute())
    : await query.where("scope_key", "=", scopeKey).execute();
  const ids = idsOf(found).sort((a, b) => a - b);
  for (const page of batches(ids, PAGE))
    yield* holders(table, await db.selectFrom(like(table)).selectAll().where("id", "in", page).orderBy("id").execute());
}

/** The earlier states of the scope's memories or records, as JSON, that are LIKE every pattern. */
export async function statesLike(
  db: Db,
  table: Exclude<Hideable, "sources">,
  scopeKey: number,
  patterns: readonly string[],
): Promise<{ owner: number; state: string }[]> {
  const [revisions, owner] =
    table === "memories" ? ["memory_revisions", "memory_row"] : ["record_revisions", "record_row"];
  const tests = patterns.map((pattern) => sql`and lower(past.state) like ${pattern}`);
  const { rows } = await sql<{ owner: number; state: string }>`
    select head.id as owner, past.state from ${sql.table(table)} head
    join ${sql.table(revisions)} past on ${sql.ref(`past.${owner}`)} = head.id and past.uuid != head.revision_uuid
    where head.scope_key = ${scopeKey} ${sql.join(tests, sql` `)}`.execute(db);
  return rows;
}

/** The rows with a text that the keyword index lacks: hidden ones, and memories that were edited, retired or superseded. */
export async function unindexedIn(db: Db, scopeKey: number): Promise<Record<"sources" | "memories", number[]>> {
  const ids = (table: Hideable) => db.selectFrom(like(table)).select("id").where("scope_key", "=", scopeKey);
  const links = db.selectFrom("links").select("to_row as id").where("scope_key", "=", scopeKey);
  const changed = ids("memories").where((row) =>
    row.or([row("revision", ">", 1), row("hidden_at", "is not", null), row("rivals", "is not", null)]),
  );
  return {
    sources: idsOf(await ids("sources").where("hidden_at", "is not", null).execute()),
    memories: idsOf([...(await changed.execute()), ...(await links.where("type", "=", "supersedes").execute())]),
  };
}

export async function hiddenIn(db: Db, scopeKey: number): Promise<Holder[]> {
  const found: Holder[][] = [];
  for (const table of HIDEABLE)
    found.push(
      holders(table, await rowsIn(db, table, scopeKey).where("hidden_at", "is not", null).orderBy("id").execute()),
    );
  return found.flat();
}

export async function setHiddenAt(db: Db, table: Hideable, ids: readonly number[], at: string | null): Promise<void> {
  for (const batch of batches(ids))
    await db.updateTable(like(table)).set({ hidden_at: at }).where("id", "in", batch).execute();
}

/** The sessions of the scope that have a hidden source. */
export async function sessionsWithHidden(db: Db, scopeKey: number): Promise<Set<string | null>> {
  const query = db.selectFrom("sources").select("session_id").where("scope_key", "=", scopeKey);
  return new Set((await query.where("hidden_at", "is not", null).execute()).map((row) => row.session_id));
}

/** A session's prompts and replies in the log's order, with the hidden ones. */
export function conversationOf(db: Db, scopeKey: number, sessionId: string): Promise<SourceRow[]> {
  return db
    .selectFrom("sources")
    .selectAll()
    .where("scope_key", "=", scopeKey)
    .where("session_id", "=", sessionId)
    .where("action", "is", null)
    .orderBy("position")
    .execute();
}

/** The scope's session summaries. `scopeIds` are its id and its aliases. */
export function summariesIn(db: Db, scopeIds: readonly string[]) {
  const query = db.selectFrom("sessions").select(["id", "session_id", "started_at", "summary"]);
  return query.where("scope_id", "in", scopeIds).where("summary", "is not", null).execute();
}
