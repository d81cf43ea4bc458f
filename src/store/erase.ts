import { SCOPED_TABLES, type ScopedTable } from "./scoped-tables.js";
import { batches, type Db } from "./store.js";

export interface RowIdentity {
  id: number;
  uuid: string;
}

/** Revisions, links and prompts go with the row that owns them. */
export async function deleteRows(db: Db, table: ScopedTable, ids: readonly number[]): Promise<void> {
  for (const batch of batches(ids)) await db.deleteFrom(table).where("id", "in", batch).execute();
}

export function rowsOfSession(
  db: Db,
  table: "sources" | "memories" | "records",
  scopeKey: number,
  sessionId: string,
): Promise<RowIdentity[]> {
  const query = db.selectFrom(table).select(["id", "uuid"]);
  return query.where("scope_key", "=", scopeKey).where("session_id", "=", sessionId).execute();
}

/** Traces quote prompts and recalled text, so any purge in a scope drops them all. */
export async function deleteTraces(db: Db, scopeIds: readonly string[]): Promise<void> {
  await db.deleteFrom("hook_traces").where("scope_id", "in", scopeIds).execute();
}

export async function deleteHookState(db: Db, sessionId: string): Promise<void> {
  await db.deleteFrom("hook_state").where("session_id", "=", sessionId).execute();
}

/** Returns whether there was such a session. */
export async function deleteSession(db: Db, scopeIds: readonly string[], sessionId: string): Promise<boolean> {
  const query = db.deleteFrom("sessions").where("scope_id", "in", scopeIds).where("session_id", "=", sessionId);
  return (await query.executeTakeFirst()).numDeletedRows > 0n;
}

/** `scopeIds` are the scope's id and its aliases. */
export async function deleteScopeData(db: Db, scopeKey: number, scopeIds: readonly string[]): Promise<void> {
  for (const table of [...Object.values(SCOPED_TABLES).reverse(), "cursors"] as const) {
    await db.deleteFrom(table).where("scope_key", "=", scopeKey).execute();
  }
  for (const table of ["sessions", "scope_folders", "checkouts", "hook_state", "hook_traces"] as const) {
    await db.deleteFrom(table).where("scope_id", "in", scopeIds).execute();
  }
}
