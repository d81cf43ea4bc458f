import { sql } from "kysely";
import type { Db } from "../store.js";
import { type Backend, FORMAT_VERSION } from "./migrate.js";

/**
 * An older Cortex that had the file open during the migration would go on writing rows in its own format. Every
 * write of stored data adds to `changes`, so a trigger there names a function that only this format's code defines.
 * The older one then fails with "no such function", followed by this name, and saves nothing.
 */
export const WRITER_FUNCTION = `Cortex was upgraded to format ${FORMAT_VERSION}. Restart this program`;

export const DROP_WRITER_CHECK = "DROP TRIGGER IF EXISTS current_writer";
export const CREATE_WRITER_CHECK = `CREATE TRIGGER current_writer BEFORE INSERT ON changes
  WHEN false BEGIN SELECT "${WRITER_FUNCTION}"(); END`;

export const sqliteBackend = (db: Db): Backend => ({
  bytesType: "blob",
  ownDdl: {},
  async columns() {
    const query = sql<{ table: string; column: string }>`
      select t.name as "table", c.name as "column" from sqlite_schema t, pragma_table_info(t.name) c`;
    return (await query.execute(db)).rows;
  },
  createTable: (name, define) =>
    define(db.schema.createTable(name).addColumn("id", "integer", (id) => id.primaryKey().autoIncrement())).execute(),
  indexColumns: ({ on }) => on,
  forEachTenant: async (work) => void (await work()),
});
