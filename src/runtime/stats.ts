import { describeScope, listScopes } from "../memory/scopes.js";
import type { ScopeStatus, ScopeSummary } from "../model/scope.js";
import type { Cortex } from "./cortex.js";

type ScopeCounts = Omit<ScopeSummary, "scope_id" | "folder" | "aliases">;

export interface Stats extends ScopeCounts {
  /** Items that are not yet in every active index. */
  pending_index: number;
}

export async function scopeStats(
  { ledger, recall }: Cortex,
  scopeId: string,
): Promise<Stats & ScopeSummary & { scope: ScopeStatus }> {
  return { ...(await describeScope(ledger, scopeId)), pending_index: await recall.pending(ledger, scopeId) };
}

/** Over every scope that the caller may read. */
export async function totalStats({ ledger, recall }: Cortex): Promise<Stats & { scopes: number }> {
  const scopes = await listScopes(ledger);
  const sum = (key: keyof ScopeCounts): number => scopes.reduce((total, scope) => total + scope[key], 0);
  let pending_index = 0;
  for (const { scope_id } of scopes) pending_index += await recall.pending(ledger, scope_id);
  return {
    scopes: scopes.length,
    sources: sum("sources"),
    actions: sum("actions"),
    memories: sum("memories"),
    retired: sum("retired"),
    links: sum("links"),
    sessions: sum("sessions"),
    active_sessions: sum("active_sessions"),
    pending_index,
  };
}
