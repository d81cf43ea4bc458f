import type { Insertable } from "kysely";
import { insertMissing } from "./rows.js";
import type { Db, Tables } from "./store.js";

export async function insertCheckout(db: Db, row: Insertable<Tables["checkouts"]>): Promise<void> {
  await insertMissing(db, "checkouts", [row]).execute();
}

/** Folders that resolve to the scope by themselves come first, and a first clone before its later worktrees. */
export async function checkoutsOf(db: Db, scopeIds: readonly string[]): Promise<string[]> {
  const query = db.selectFrom("checkouts").select("root").where("scope_id", "in", scopeIds);
  return (await query.orderBy("explicit").orderBy("id").execute()).map(({ root }) => root);
}
