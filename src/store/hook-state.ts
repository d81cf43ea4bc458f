import type { Insertable } from "kysely";
import type { Db, Tables } from "./store.js";

export function hookStateOf(db: Db, sessionKey: string): Promise<{ slot: string; value: string }[]> {
  return db.selectFrom("hook_state").select(["slot", "value"]).where("session_key", "=", sessionKey).execute();
}

/** One slot's values in the sessions of a scope that set it last. */
export function latestOfSlot(db: Db, scopeId: string, slot: string, limit: number): Promise<{ value: string }[]> {
  const query = db.selectFrom("hook_state").select("value").where("slot", "=", slot).where("scope_id", "=", scopeId);
  return query.orderBy("updated_at", "desc").limit(limit).execute();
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
