import { SCOPED_TABLES } from "./rows.js";
import type { Db } from "./store.js";

/** Traces quote prompts and recalled text, so any purge in a scope drops them all. */
export async function deleteTraces(db: Db, scopeIds: readonly string[]): Promise<void> {
  await db.deleteFrom("hook_traces").where("scope_id", "in", scopeIds).execute();
}

export async function deleteHookState(db: Db, sessionId: string): Promise<void> {
  await db.deleteFrom("hook_state").where("session_id", "=", sessionId).execute();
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
    "checkouts",
    "visits",
    "hook_state",
    "hook_traces",
    "activity",
  ] as const) {
    await db.deleteFrom(table).where("scope_id", "in", scopeIds).execute();
  }
  await db.deleteFrom("visits").where("visited", "in", scopeIds).execute();
}
