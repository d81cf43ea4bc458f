// A team server's audit log: who did what, and how it ended. It never holds stored text or a query.
import { type AuditEntry, type AuditFilter, auditEntries, insertAuditEntry } from "../store/postgres/audit.js";
import { requireAccess } from "./access.js";
import { accessOf, type Pool, requireTenantAdmin, type TokenRow } from "./tokens.js";

export { auditWriter } from "../store/postgres/audit.js";

/** Records what the operator did to a token from the command line, where there is no request. */
export const recordTokenChange = (pool: Pool, action: string, { tenant, id }: TokenRow): Promise<void> =>
  insertAuditEntry(pool, { tenant, action, target: id, status: 200 });

/** Newest first. A scope's admin may read that scope's entries. The operator, who has no token, names a tenant. */
export function readAudit(pool: Pool, reader: TokenRow | string, filter: AuditFilter): Promise<AuditEntry[]> {
  if (typeof reader === "string") return auditEntries(pool, reader, filter);
  if (filter.scope_id === undefined) requireTenantAdmin(reader);
  else requireAccess(accessOf(reader), filter.scope_id, "admin");
  return auditEntries(pool, reader.tenant, filter);
}
