// What only a team server's PostgreSQL has: row security, tokens and the audit log.

/** The tenant of the open transaction. Outside one it is null, which matches no row and cannot be stored. */
export const CURRENT_TENANT = "nullif(current_setting('cortex.tenant', true), '')";

/** For rows that Cortex's own role reads before a tenant is known. Inside a tenant's transaction the others' are still hidden. */
const ANY_UNTIL_KNOWN = `coalesce(${CURRENT_TENANT}, tenant)`;

/** `force` makes the policy hold for the table's owner too. `closeToOthers` names its roles before the commit. */
export const rowSecurity = (table: string, tenant = CURRENT_TENANT): string =>
  `alter table "${table}" enable row level security, force row level security;
   create policy tenant on "${table}" using (tenant = ${tenant});`;

/** Each entry runs once, in order, on new and old databases alike. To change these tables, append an entry. */
export const TEAM_DDL: Record<string, string> = {
  "team tables": `
    create table cortex_format as select 0 as version;

    create table tokens (
      id uuid primary key default gen_random_uuid(),
      tenant text collate "C" not null,
      hash text collate "C" not null unique,
      name text not null,
      role text not null,
      scopes text[] not null,
      created_at timestamptz not null default now(),
      expires_at timestamptz,
      revoked_at timestamptz
    );
    ${rowSecurity("tokens", ANY_UNTIL_KNOWN)}

    -- Unlogged, so that counting a request waits for no disk. A crash of the database refills every bucket.
    create unlogged table rate_buckets (
      token_id uuid primary key,
      level double precision not null,
      counted_at timestamptz not null
    ) with (fillfactor = 50);

    -- The position counts every tenant's requests, so callers page by id.
    create table audit_log (
      position bigint generated always as identity primary key,
      id uuid not null unique default gen_random_uuid(),
      time timestamptz not null default now(),
      tenant text collate "C" not null,
      token_id uuid,
      action text not null,
      scope_id text collate "C",
      target uuid,
      status integer not null,
      request_id uuid
    );
    create index audit_log_tenant on audit_log (tenant, position);
    create index audit_log_scope on audit_log (tenant, scope_id, position);
    ${rowSecurity("audit_log", ANY_UNTIL_KNOWN)}`,
  "audit: the rows of a push": "alter table audit_log add column targets uuid[]",
};
