import type { Db } from "../store.js";

/**
 * A change to a database that exists already, where adding what `TABLES` declares is not enough. It runs once, and
 * never on a new database. All that are due run in one transaction, so a throw leaves the database as it was.
 */
export interface Upgrade {
  /** Recorded in the database once it has run, so it never changes. */
  name: string;
  /** Runs on the old tables. For renaming a table or a column, and for dropping an index. */
  before?(db: Db): Promise<unknown>;
  /** Runs once for each tenant, when the old and the new tables and columns are all there. For rewriting rows. */
  rows?(db: Db): Promise<unknown>;
  /** Runs when every tenant's rows are done. For dropping a table or a column. */
  after?(db: Db): Promise<unknown>;
}

/** Oldest first. */
export const UPGRADES: readonly Upgrade[] = [
  {
    name: "sync: newest mark",
    before: (db) => db.schema.alterTable("sync_scopes").renameColumn("witness", "newest").execute(),
  },
  {
    // Format 1 kept the events of a session without a scope under this id, where no purge could reach their text.
    name: "drop hook data without a scope",
    async rows(db) {
      await db.deleteFrom("hook_state").where("scope_id", "=", "cortex:unresolved").execute();
      await db.deleteFrom("hook_traces").where("scope_id", "=", "cortex:unresolved").execute();
    },
  },
  {
    // Until now, deleted text stayed in free pages.
    name: "wipe free pages",
    rows: (db) => db.insertInto("wipes").values({ step: "rewrite" }).execute(),
  },
];
