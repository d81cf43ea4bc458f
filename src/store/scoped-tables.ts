import { sql } from "kysely";
import type { Change } from "./changes.js";
import type { Db } from "./store.js";

/**
 * Each table whose rows have a `scope_key` and a `uuid`, by its name in the change log, with rows before those that
 * refer to them. Purging or merging a scope covers every table that is listed here.
 */
export const SCOPED_TABLES = { source: "sources", memory: "memories", link: "links", record: "records" } as const;

export type ScopedTable = (typeof SCOPED_TABLES)[keyof typeof SCOPED_TABLES];

/** Writes one change for every row of scope `rowsOf` into the log of scope `logOf`. */
export async function logEveryRow(db: Db, rowsOf: number, logOf: number, op: Change["op"]): Promise<void> {
  for (const [entity, table] of Object.entries(SCOPED_TABLES)) {
    const rows = db
      .selectFrom(table)
      .select([sql.lit(logOf).as("scope_key"), sql.lit(entity).as("entity"), "uuid", sql.lit(op).as("op")])
      .where("scope_key", "=", rowsOf)
      .orderBy("id");
    await db.insertInto("changes").columns(["scope_key", "entity", "uuid", "op"]).expression(rows).execute();
  }
}
