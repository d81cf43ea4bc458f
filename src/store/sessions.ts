import type { Insertable, Selectable, Updateable } from "kysely";
import { insertMissing } from "./rows.js";
import type { Db, Tables } from "./store.js";

export type SessionRow = Selectable<Tables["sessions"]>;
export type PromptRow = Selectable<Tables["user_prompts"]>;

/** `undefined` when the id is taken. */
export function insertSession(db: Db, row: Insertable<Tables["sessions"]>): Promise<SessionRow | undefined> {
  return insertMissing(db, "sessions", [row]).returningAll().executeTakeFirst();
}

/** More than one only on the team server, where callers who cannot see each other may choose the same id. */
export function sessionsById(db: Db, sessionId: string): Promise<SessionRow[]> {
  return db.selectFrom("sessions").selectAll().where("session_id", "=", sessionId).orderBy("id").execute();
}

/** Returns whether the session was still open. */
export async function endSessionRow(
  db: Db,
  id: number,
  fields: Pick<SessionRow, "ended_at" | "summary">,
): Promise<boolean> {
  const update = db.updateTable("sessions").set(fields).where("id", "=", id).where("ended_at", "is", null);
  return (await update.executeTakeFirst()).numUpdatedRows > 0n;
}

/** Newest first. */
export async function sessionsIn(db: Db, scopeIds: readonly string[], limit: number): Promise<SessionRow[]> {
  if (scopeIds.length === 0) return [];
  return db
    .selectFrom("sessions")
    .selectAll()
    .where("scope_id", "in", scopeIds)
    .orderBy("started_at", "desc")
    .orderBy("id", "desc")
    .limit(limit)
    .execute();
}

export async function scopesWithSessions(db: Db): Promise<string[]> {
  return (await db.selectFrom("sessions").select("scope_id").distinct().execute()).map((row) => row.scope_id);
}

export function insertPrompt(db: Db, row: Insertable<Tables["user_prompts"]>): Promise<PromptRow> {
  return db.insertInto("user_prompts").values(row).returningAll().executeTakeFirstOrThrow();
}

export async function updateSession(db: Db, id: number, fields: Updateable<Tables["sessions"]>): Promise<void> {
  await db.updateTable("sessions").set(fields).where("id", "=", id).execute();
}
