import type { Generated, Insertable } from "kysely";
import { type Ddl, required } from "./ddl.js";
import type { Db } from "./store.js";

export interface CheckoutTables {
  /** The folders of this machine in which each scope has been used. Never synced or exported. */
  checkouts: {
    id: Generated<number>;
    scope_id: string;
    root: string;
    /** 1 when the scope was named outright, which can be done in any folder. */
    explicit: number;
  };
}

export async function createCheckoutTables(ddl: Ddl): Promise<void> {
  await ddl.table("checkouts", (table) =>
    table
      .addColumn("scope_id", "text", required)
      .addColumn("root", "text", required)
      .addColumn("explicit", "integer", required),
  );
  await ddl.index("checkouts", ["scope_id", "root"], { unique: true, perTenant: true });
}

export async function insertCheckout(db: Db, row: Insertable<CheckoutTables["checkouts"]>): Promise<void> {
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
