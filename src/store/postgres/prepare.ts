import { sql } from "kysely";
import { CortexError, codeOf, messageOf } from "../../system/errors.js";
import { dueMigration, FORMAT_VERSION, type Rebuild, refuseNewerFormat } from "../schema/migrate.js";
import { postgresBackend } from "../schema/postgres.js";
import type { Db } from "../store.js";
import { closeToOthers, settleSchema, TENANT_ROLE } from "./namespace.js";
import type { Pool } from "./pool.js";
import { installVectors, prepareVectors } from "./vectors.js";

/** "Crtx": the advisory lock under which one replica at a time prepares the database. */
const PREPARE_LOCK = 0x43727478;

export interface Prepared {
  /** A role that is subject to row-level security, or `none` when the URL's own role is. */
  role: string;
  /** Where Cortex's tables are. */
  schema: string;
  /** The schema of pgvector, if it can be used. */
  pgvector?: string;
}

async function one<Row>(db: Db, text: string): Promise<Row> {
  return (await sql.raw<Row>(text).execute(db)).rows[0] as Row;
}

async function storedFormat(db: Db): Promise<number> {
  const { found } = await one<{ found: boolean }>(db, "select to_regclass('cortex_format') is not null as found");
  return found ? (await one<{ version: number }>(db, "select version from cortex_format")).version : 0;
}

/** A superuser, or a role with BYPASSRLS, passes every policy, so its transactions step down to a role that does not. */
async function grantTenantRole(db: Db, schema: string): Promise<void> {
  // Roles belong to the cluster, where a server on another database may be creating this one just now.
  await sql
    .raw(`do $$ declare
      name regclass;
      may_become text := case when current_setting('server_version_num')::int < 160000 then 'member' else 'set' end;
    begin
      if to_regrole('${TENANT_ROLE}') is null then
        begin create role ${TENANT_ROLE} nologin;
        exception when duplicate_object or unique_violation then null; end;
      end if;
      if not pg_has_role('${TENANT_ROLE}', may_become) then grant ${TENANT_ROLE} to current_user; end if;
      for name in select polrelid from pg_policy where polname = 'tenant' and pg_table_is_visible(polrelid)
          and not has_table_privilege('${TENANT_ROLE}', polrelid, 'select') loop
        execute format('grant select, insert, update, delete on %s to ${TENANT_ROLE}', name);
      end loop;
    end $$`)
    .execute(db);
  await sql`grant usage on schema ${sql.id(schema)} to ${sql.id(TENANT_ROLE)}`.execute(db);
}

async function prepare(db: Db, location: string, rebuilds: readonly Rebuild[]): Promise<Prepared> {
  await sql`select pg_advisory_xact_lock(${PREPARE_LOCK})`.execute(db);
  const session = await one<{ encoding: string; bypasses: boolean }>(
    db,
    `select getdatabaseencoding() as encoding, rolsuper or rolbypassrls as bypasses
     from pg_roles where rolname = current_user`,
  );
  if (!["UTF8", "SQL_ASCII"].includes(session.encoding)) {
    throw new CortexError("config", `${location} has the encoding ${session.encoding}; create it with UTF8`);
  }
  const schema = await settleSchema(db);
  // On the role's own search path, so that the extension goes where the database's users expect it.
  await installVectors(db);
  await sql`select set_config('search_path', quote_ident(${schema}), true)`.execute(db);
  const format = await storedFormat(db);
  refuseNewerFormat(format, location);
  const tenantRole = async (): Promise<string> => {
    if (session.bypasses) await grantTenantRole(db, schema);
    await closeToOthers(db);
    return session.bypasses ? TENANT_ROLE : "none";
  };
  const migration = await dueMigration(db, postgresBackend(db, tenantRole), format, rebuilds);
  if (migration) {
    await migration.run();
    await sql`update cortex_format set version = ${FORMAT_VERSION}`.execute(db);
  }
  const role = await tenantRole();
  return { role, schema, pgvector: await prepareVectors(db, role) };
}

/** Creates or migrates the tables, all or nothing. Any number of replicas may do so at once. */
export async function prepareDatabase(pool: Pool, rebuilds: readonly Rebuild[]): Promise<Prepared> {
  const { location } = pool;
  try {
    await pool.connect();
    const work = (db: Db): Promise<Prepared> => prepare(db, location, rebuilds);
    const prepared = await pool.transaction("begin isolation level read committed", work, { timeout: 0 });
    pool.serveFrom(prepared.schema);
    return prepared;
  } catch (error) {
    if (codeOf(error) === "unavailable") {
      throw new CortexError("unavailable", `cannot reach ${location}: ${(error as Error).cause}`);
    }
    if (error instanceof CortexError) throw error;
    const hint = codeOf(error) === "42P07" ? "; give Cortex a database of its own" : "";
    throw new CortexError("config", `cannot prepare ${location}: ${messageOf(error)}${hint}`);
  }
}
