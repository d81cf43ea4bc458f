import { sql } from "kysely";
import { HEAD_TABLES, type HeadTable } from "./revisions.js";
import { inBatches, SCOPED_TABLES } from "./rows.js";
import { batches, type Db } from "./store.js";

const PAGE = 500;
/** Slots that hold no text, and without which a session would change its scope or show a secret again. */
const TEXTLESS_SLOTS = ["start", "masked-values"];

async function* pages<Row extends { id: number }>(after: (id: number) => Promise<Row[]>): AsyncGenerator<Row[]> {
  for (let page = await after(0); page.length > 0; page = await after((page.at(-1) as Row).id)) yield page;
}

/** Oldest first, of one session or of all. */
export function tracePages(db: Db, sessionId?: string) {
  const all = db.selectFrom("hook_traces").select(["id", "created_at", "trace"]).orderBy("id").limit(PAGE);
  const query = sessionId === undefined ? all : all.where("session_id", "=", sessionId);
  return pages((id) => query.where("id", ">", id).execute());
}

export async function setTrace(db: Db, id: number, trace: string): Promise<void> {
  await db.updateTable("hook_traces").set({ trace }).where("id", "=", id).execute();
}

export async function deleteTracesById(db: Db, ids: readonly number[]): Promise<void> {
  for (const batch of batches(ids)) await db.deleteFrom("hook_traces").where("id", "in", batch).execute();
}

export async function deleteTraces(db: Db, sessionId: string): Promise<void> {
  await db.deleteFrom("hook_traces").where("session_id", "=", sessionId).execute();
}

/** The slots that may hold text. */
export function hookStatePages(db: Db) {
  const query = db.selectFrom("hook_state").select(["id", "value"]).where("slot", "not in", TEXTLESS_SLOTS);
  return pages((id) => query.where("id", ">", id).orderBy("id").limit(PAGE).execute());
}

export async function deleteSlots(db: Db, ids: readonly number[]): Promise<void> {
  for (const batch of batches(ids)) await db.deleteFrom("hook_state").where("id", "in", batch).execute();
}

/** With `textOnly`, the session can go on as it was. */
export async function deleteHookState(db: Db, sessionId: string, { textOnly = false } = {}): Promise<void> {
  const query = db.deleteFrom("hook_state").where("session_id", "=", sessionId);
  await (textOnly ? query.where("slot", "not in", TEXTLESS_SLOTS) : query).execute();
}

/** What each revision of these rows says. */
export function statesOf(db: Db, table: HeadTable, ids: readonly number[]) {
  const { revisions, owner } = HEAD_TABLES[table];
  return inBatches(ids, async (batch) => {
    const query = sql<{ owner: number; state: string; created_at: string }>`
      select ${sql.id(owner)} as owner, state, created_at from ${sql.id(revisions)}
      where ${sql.id(owner)} in (${sql.join(batch)})`;
    return (await query.execute(db)).rows;
  });
}

/** The scope's handoffs and checkpoints, without their text. */
export function handoffHeads(db: Db, scopeKey: number) {
  const query = db.selectFrom("records").select(["id", "kind", "session_id"]).where("scope_key", "=", scopeKey);
  return query.where("kind", "in", ["handoff", "checkpoint"]).execute();
}

/** Returns whether there was such a session. */
export async function deleteSession(db: Db, scopeIds: readonly string[], sessionId: string): Promise<boolean> {
  await db.deleteFrom("visits").where("scope_id", "in", scopeIds).where("session_id", "=", sessionId).execute();
  const query = db.deleteFrom("sessions").where("scope_id", "in", scopeIds).where("session_id", "=", sessionId);
  return (await query.executeTakeFirst()).numDeletedRows > 0n;
}

/** `scopeIds` are the scope's id and its aliases. */
export async function deleteScopeData(db: Db, scopeKey: number, scopeIds: readonly string[]): Promise<void> {
  for (const table of [...SCOPED_TABLES.toReversed(), "cursors"] as const) {
    await db.deleteFrom(table).where("scope_key", "=", scopeKey).execute();
  }
  for (const table of [
    "sessions",
    "scope_folders",
    "distinct_scopes",
    "checkouts",
    "visits",
    "hook_state",
    "hook_traces",
    "activity",
  ] as const) {
    await db.deleteFrom(table).where("scope_id", "in", scopeIds).execute();
  }
  await db.deleteFrom("visits").where("visited", "in", scopeIds).execute();
  await db.deleteFrom("distinct_scopes").where("other", "in", scopeIds).execute();
}
