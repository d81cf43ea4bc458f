import { type RawBuilder, sql } from "kysely";
import { createIndex, type Ddl } from "../ddl.js";
import type { Db } from "../store.js";

/** The tenant of the open transaction. Outside one it is null, which matches no row and cannot be stored. */
export const CURRENT_TENANT: RawBuilder<string> = sql`nullif(current_setting('cortex.tenant', true), '')`;

/** `force` makes the policy hold for the table's owner too. */
export async function confine(db: Db, table: string, tenant: RawBuilder<string>): Promise<void> {
  await sql`alter table ${sql.id(table)} enable row level security, force row level security`.execute(db);
  await sql`create policy tenant on ${sql.id(table)} using (tenant = ${tenant})`.execute(db);
}

export function postgresDdl(db: Db): Ddl {
  return {
    bytes: "bytea",
    async table(name, columns) {
      await columns(
        db.schema
          .createTable(name)
          .addColumn("id", "bigint", (id) => id.primaryKey().generatedByDefaultAsIdentity())
          .addColumn("tenant", "text", (tenant) => tenant.notNull().defaultTo(CURRENT_TENANT)),
      ).execute();
      await confine(db, name, CURRENT_TENANT);
    },
    index: (table, columns, options = {}) => {
      const { unique, perTenant } = options;
      // Uniqueness is checked past the policy, so without the tenant a clash would show another tenant's row.
      const index = db.schema
        .createIndex(`${table}_${columns.join("_")}`)
        .on(table)
        .columns(perTenant ? ["tenant", ...columns] : unique ? [...columns, "tenant"] : columns);
      return createIndex(index, options);
    },
  };
}
