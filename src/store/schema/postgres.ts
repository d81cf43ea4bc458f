import { sql } from "kysely";
import type { Db } from "../store.js";
import { type Backend, FORMAT_VERSION } from "./migrate.js";
import { CURRENT_TENANT, rowSecurity, TEAM_DDL } from "./team.js";

/**
 * A replica of an older version that runs on after the migration would write rows in its own format. Every write of
 * stored data adds to `changes`, so that table takes rows only from a transaction that names today's format.
 */
const WRITER_CHECK = `
  drop policy if exists "only an upgraded Cortex may write" on changes;
  create policy "only an upgraded Cortex may write" on changes as restrictive for insert
    with check (current_setting('cortex.format', true) = '${FORMAT_VERSION}')`;

/** Cortex's tables are known by their policy, so another program's table of the same name is never altered. */
const COLUMNS = sql<{ table: string; column: string }>`
  select relname::text as "table", attname::text as "column"
  from pg_policy join pg_class on pg_class.oid = polrelid join pg_attribute on attrelid = polrelid
  where polname = 'tenant' and pg_table_is_visible(polrelid) and attnum > 0 and not attisdropped`;

/** Row security hides the list of tenants even from the owner. It is lifted only inside the migration's transaction. */
async function allTenants(db: Db): Promise<Set<string>> {
  const tenants = new Set<string>();
  for (const { table, column } of (await COLUMNS.execute(db)).rows) {
    if (column !== "tenant") continue;
    await sql`alter table ${sql.id(table)} no force row level security`.execute(db);
    const { rows } = await sql<{ name: string }>`select distinct tenant as name from ${sql.id(table)}`.execute(db);
    await sql`alter table ${sql.id(table)} force row level security`.execute(db);
    for (const { name } of rows) tenants.add(name);
  }
  return tenants;
}

/** `tenantRole` gives a role that row security applies to, with rights on every table that exists by then. */
export const postgresBackend = (db: Db, tenantRole: () => Promise<string>): Backend => ({
  bytesType: "bytea",
  ownDdl: { ...TEAM_DDL, [`writers of format ${FORMAT_VERSION}`]: WRITER_CHECK },
  columns: async () => (await COLUMNS.execute(db)).rows,
  async createTable(name, define) {
    const table = db.schema
      .createTable(name)
      .addColumn("id", "bigint", (id) => id.primaryKey().generatedByDefaultAsIdentity())
      .addColumn("tenant", "text", (tenant) => tenant.notNull().defaultTo(sql.raw(CURRENT_TENANT)));
    await define(table).execute();
    await sql.raw(rowSecurity(name)).execute(db);
  },
  // Uniqueness is checked past the policy, so without the tenant a clash would show another tenant's row.
  indexColumns: ({ on, unique, perTenant }) => (perTenant ? ["tenant", ...on] : unique ? [...on, "tenant"] : on),
  async forEachTenant(work) {
    const actAs = (tenant: string, role: string) =>
      sql`select set_config('cortex.tenant', ${tenant}, true), set_config('role', ${role}, true),
        set_config('cortex.format', ${String(FORMAT_VERSION)}, true)`.execute(db);
    const own = (await sql<{ role: string }>`select current_setting('role') as role`.execute(db)).rows[0]?.role;
    const role = await tenantRole();
    for (const tenant of await allTenants(db)) {
      await actAs(tenant, role === "none" ? (own ?? role) : role);
      await work();
    }
    await actAs("", own ?? "none");
  },
});
