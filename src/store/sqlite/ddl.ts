import { createIndex, type Ddl } from "../ddl.js";
import type { Db } from "../store.js";

export function sqliteDdl(db: Db): Ddl {
  return {
    bytes: "blob",
    table: (name, columns) =>
      columns(
        db.schema.createTable(name).addColumn("id", "integer", (id) => id.primaryKey().autoIncrement()),
      ).execute(),
    index: (table, columns, options = {}) => {
      const index = db.schema
        .createIndex(`${table}_${columns.join("_")}`)
        .on(table)
        .columns(columns);
      return createIndex(index, options);
    },
  };
}
