import pg from "pg";
import { FORMAT_VERSION, type Rebuild } from "../schema/migrate.js";
import type { Store } from "../store.js";
import { Pool } from "./pool.js";
import { type Prepared, prepareDatabase } from "./prepare.js";
import { nearestVectorsIn } from "./vectors.js";

/** The database of a team server, which all its tenants and replicas share. */
export interface TeamDatabase {
  /** For the server's own tables: tokens and the audit log. */
  readonly pool: Pool;
  /** Cheap to make. Closing it closes nothing. */
  storeOf(tenant: string): Store;
  close(): Promise<void>;
}

function postgresStore(pool: Pool, { role, schema, pgvector }: Prepared, tenant: string): Store {
  // Each lasts for one transaction, so nothing stays on a pooled connection.
  const settings = Object.entries({
    "cortex.tenant": tenant,
    "cortex.format": String(FORMAT_VERSION),
    role,
    search_path: schema,
    jit: "off",
    lock_timeout: "30s",
    statement_timeout: "120s",
    // A replica that has hung must not hold a scope's lock for ever.
    idle_in_transaction_session_timeout: "60s",
  }).map(([name, value]) => `set local ${name} = ${pg.escapeLiteral(value)}`);
  const begin = (mode: string): string => `begin isolation level ${mode}; ${settings.join("; ")}`;
  return {
    tenant,
    ids: "uuid",
    location: pool.location,
    read: (work) => pool.transaction(begin("repeatable read read only"), work, { readOnly: true }),
    // Each statement after `lockScope` has to see what the lock's last holder committed.
    write: (work) => pool.transaction(begin("read committed"), work),
    lockScope(db, keyOrId) {
      const query = db.selectFrom("scopes").selectAll().forNoKeyUpdate();
      return query.where(typeof keyOrId === "number" ? "id" : "scope_id", "=", keyOrId).executeTakeFirst();
    },
    ...(pgvector && { nearestVectors: nearestVectorsIn(pgvector) }),
    // Rewriting the tables would stop every tenant. Autovacuum frees the space; the rest is the operator's to do.
    scrub: async () => ({}),
    close: async () => undefined,
  };
}

/** Opens the database, creating or migrating its tables. Any number of processes may do so at once. */
export async function openPostgres(
  url: string,
  { poolSize = 10, rebuilds = [] }: { poolSize?: number; rebuilds?: readonly Rebuild[] } = {},
): Promise<TeamDatabase> {
  const pool = new Pool(url, poolSize);
  try {
    const prepared = await prepareDatabase(pool, rebuilds);
    return { pool, storeOf: (tenant) => postgresStore(pool, prepared, tenant), close: () => pool.close() };
  } catch (error) {
    await pool.close();
    throw error;
  }
}
