import type { Insertable } from "kysely";
import type { Db, Tables } from "./store.js";

export async function insertCheckout(db: Db, row: Insertable<Tables["checkouts"]>): Promise<void> {
  await db
    .insertInto("checkouts")
    .values(row)
    .onConflict((conflict) => conflict.doNothing())
    .execute();
}

/** Folders that resolve to the scope by themselves come first, and a first clone before its later worktrees. */
export async function checkoutsOf(db: Db, scopeIds: readonly string[]): Promise<string[]> {
  const query = db.selectFrom("checkouts").select("root").where("scope_id", "in", scopeIds);
  return (await query.orderBy("explicit").orderBy("id").execute()).map(({ root }) => root);
}
