import type { Pool } from "./pool.js";

/** Who did what, and how it ended. It never holds stored text or a query. */
export interface AuditEntry {
  id: string;
  time: Date;
  tenant: string;
  /** `null` for the operator, at the command line. */
  token_id: string | null;
  /** A route as OpenAPI names it, `mcp TOOL`, or `token create` and `token revoke`. */
  action: string;
  scope_id: string | null;
  /** The UUID of the row or token that was read, changed or made. */
  target: string | null;
  /** The UUIDs of the rows in a push, whether stored or refused. */
  targets: string[] | null;
  status: number;
  request_id: string | null;
}

export interface AuditFilter {
  scope_id?: string;
  token_id?: string;
  /** The `id` of the last entry of the page before. */
  before?: string;
  limit: number;
}

const FIELDS = ["tenant", "token_id", "action", "scope_id", "target", "targets", "status", "request_id"] as const;
const TRIM_BATCH = 5000;

export type NewAuditEntry = Pick<AuditEntry, "tenant" | "action" | "status"> &
  Partial<Pick<AuditEntry, (typeof FIELDS)[number]>>;

export async function insertAuditEntry(pool: Pool, entry: NewAuditEntry): Promise<void> {
  await pool.rows(
    `insert into ${pool.schema}.audit_log (${FIELDS.join()}) values (${FIELDS.map((_, index) => `$${index + 1}`).join()})`,
    FIELDS.map((field) => entry[field]),
  );
}

/** Newest first. */
export function auditEntries(pool: Pool, tenant: string, filter: AuditFilter): Promise<AuditEntry[]> {
  return pool.rows(
    `select id, time, ${FIELDS.join()} from ${pool.schema}.audit_log
     where tenant = $1 and ($2::text is null or scope_id = $2) and ($3::uuid is null or token_id = $3)
       and ($4::uuid is null or position < (select position from ${pool.schema}.audit_log where id = $4 and tenant = $1))
     order by position desc limit $5`,
    [tenant, filter.scope_id, filter.token_id, filter.before, filter.limit],
  );
}

/** Deletes the entries that are older than `days`, a batch at a time. */
export async function trimAuditLog(pool: Pool, days: number): Promise<void> {
  const batch = `delete from ${pool.schema}.audit_log
    where position in (select position from ${pool.schema}.audit_log order by position limit ${TRIM_BATCH})
      and time < now() - make_interval(days => $1) returning 1`;
  while ((await pool.rows(batch, [days])).length === TRIM_BATCH);
}
