import type { Pool } from "./pool.js";

export interface TokenRow {
  id: string;
  tenant: string;
  name: string;
  role: string;
  scopes: string[];
  created_at: Date;
  expires_at: Date | null;
  revoked_at: Date | null;
}

const COLUMNS = "id, tenant, name, role, scopes, created_at, expires_at, revoked_at";

export async function insertToken(
  pool: Pool,
  token: Pick<TokenRow, "tenant" | "name" | "role" | "scopes" | "expires_at"> & { hash: string },
): Promise<TokenRow> {
  const [row] = await pool.rows<TokenRow>(
    `insert into ${pool.schema}.tokens (tenant, hash, name, role, scopes, expires_at) values ($1, $2, $3, $4, $5, $6)
     returning ${COLUMNS}`,
    [token.tenant, token.hash, token.name, token.role, token.scopes, token.expires_at],
  );
  return row as TokenRow;
}

/** Oldest first; of every tenant when none is named. */
export function tokensOf(pool: Pool, tenant?: string): Promise<TokenRow[]> {
  return pool.rows(
    `select ${COLUMNS} from ${pool.schema}.tokens where tenant = coalesce($1, tenant) order by created_at`,
    [tenant],
  );
}

export async function tenantsWithTokens(pool: Pool): Promise<string[]> {
  return (await pool.rows<{ tenant: string }>(`select distinct tenant from ${pool.schema}.tokens`)).map(
    (row) => row.tenant,
  );
}

/** Finds the token by its id or by its hash. Revoking it again changes nothing. */
export async function markRevoked(pool: Pool, idOrHash: string, tenant?: string): Promise<TokenRow | undefined> {
  const [row] = await pool.rows<TokenRow>(
    `update ${pool.schema}.tokens set revoked_at = coalesce(revoked_at, now())
     where $1 in (id::text, hash) and tenant = coalesce($2, tenant) returning ${COLUMNS}`,
    [idOrHash, tenant],
  );
  return row;
}

/**
 * The first of these hashes that is a valid token, with one request taken from its bucket; `allowed` is false when
 * the bucket was empty. A bucket holds a minute's requests and refills evenly. This is one statement on the
 * database's clock, so all replicas count together.
 */
export async function spendRequest(
  pool: Pool,
  hashes: readonly string[],
  perMinute: number,
): Promise<(TokenRow & { allowed: boolean }) | undefined> {
  const elapsed = "extract(epoch from clock_timestamp() - bucket.counted_at)";
  const refilled = `least($2::float8, bucket.level + $2::float8 / 60 * greatest(0, ${elapsed}))`;
  const [row] = await pool.rows<TokenRow & { allowed: boolean }>(
    `with token as (
       select ${COLUMNS} from ${pool.schema}.tokens
       where hash = any($1) and revoked_at is null and coalesce(expires_at > now(), true)
       order by array_position($1, hash) limit 1
     ), spent as (
       insert into ${pool.schema}.rate_buckets as bucket select id, $2::float8 - 1, clock_timestamp() from token where $2::float8 > 0
       on conflict (token_id) do update set level = ${refilled} - 1, counted_at = clock_timestamp()
       where ${refilled} >= 1
       returning 1
     )
     select *, $2::float8 = 0 or exists (select from spent) as allowed from token`,
    [hashes, perMinute],
  );
  return row;
}
