import type { Insertable } from "kysely";
import type { Db, Tables } from "./store.js";

export function hookStateOf(db: Db, sessionKey: string): Promise<{ slot: string; value: string }[]> {
  return db.selectFrom("hook_state").select(["slot", "value"]).where("session_key", "=", sessionKey).execute();
}

export async function putHookState(db: Db, row: Insertable<Tables["hook_state"]>): Promise<void> {
  const { value, updated_at, scope_id } = row;
  await db
    .insertInto("hook_state")
    .values(row)
    .onConflict((conflict) => conflict.columns(["session_key", "slot"]).doUpdateSet({ value, updated_at, scope_id }))
    .execute();
}

/** Keeps the state of the `keep` most recently active sessions. */
export async function trimHookState(db: Db, keep: number): Promise<void> {
  const recent = db
    .selectFrom("hook_state")
    .select("session_key")
    .groupBy("session_key")
    .orderBy((group) => group.fn.max("updated_at"), "desc")
    .limit(keep);
  await db.deleteFrom("hook_state").where("session_key", "not in", recent).execute();
}
