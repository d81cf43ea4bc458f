import { codeOf } from "../../system/errors.js";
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

async function insertAuditEntries(pool: Pool, entries: readonly NewAuditEntry[]): Promise<void> {
  const table = `${pool.schema}.audit_log`;
  await pool.rows(
    `insert into ${table} (${FIELDS.join()}) select ${FIELDS.join()} from json_populate_recordset(null::${table}, $1)`,
    [JSON.stringify(entries)],
  );
}

export const insertAuditEntry = (pool: Pool, entry: NewAuditEntry): Promise<void> => insertAuditEntries(pool, [entry]);

/** Like `insertAuditEntry`, but the entries that arrive during one insert share the next, and so its wait for the disk. */
export function auditWriter(pool: Pool): (entry: NewAuditEntry) => Promise<void> {
  let waiting: NewAuditEntry[] = [];
  let last: Promise<void> = Promise.resolve();
  const flush = (): Promise<void> => {
    const entries = waiting;
    waiting = [];
    return insertAuditEntries(pool, entries);
  };
  return async (entry) => {
    if (waiting.push(entry) === 1) last = last.then(flush, flush);
    // One entry that the database refuses must not cost the others theirs.
    await last.catch((error) =>
      codeOf(error) === "unavailable" ? Promise.reject(error) : insertAuditEntry(pool, entry),
    );
  };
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
