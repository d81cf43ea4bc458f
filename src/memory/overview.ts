import { lookAlikes } from "../scope/similar.js";
import { countRecords, hourlyCounts, scopesWithLatest } from "../store/scope-activity.js";
import type { Db } from "../store/store.js";
import { CANDIDATE_KINDS } from "./candidates.js";
import type { Ledger } from "./ledger.js";
import { formerScopes, type ScopeSummary, summariseScopes } from "./scopes.js";

const DAYS = 30;
const DAY_MS = 24 * 60 * 60 * 1000;
const MAX_SIMILAR = 5;

export interface ActivityDay {
  /** The caller's calendar day, as `2026-01-31`. */
  day: string;
  memories: number;
  sources: number;
}

export interface ScopeOverview extends ScopeSummary {
  last_active: string;
  /** Candidates that wait for review. */
  pending: number;
  /** Scopes that may be the same project under another id. */
  similar: string[];
  /** The last 30 days, oldest first. */
  activity: ActivityDay[];
}

export interface OverviewRequest {
  /** Only ids that hold this text, in any case. */
  filter?: string;
  limit: number;
  offset: number;
  /** Minutes by which the caller's clock is ahead of UTC. */
  utc_offset: number;
}

async function activityOf(db: Db, keys: readonly number[], utcOffset: number): Promise<Map<number, ActivityDay[]>> {
  const shift = utcOffset * 60_000;
  const firstDay = Math.floor((Date.now() + shift) / DAY_MS) - DAYS + 1;
  const start = firstDay * DAY_MS - shift;
  const days = Array.from({ length: DAYS }, (_, index) =>
    new Date((firstDay + index) * DAY_MS).toISOString().slice(0, 10),
  );
  const activity = new Map(keys.map((key) => [key, days.map((day) => ({ day, memories: 0, sources: 0 }))]));
  for (const table of ["memories", "sources"] as const) {
    for (const { scope_key, hour, count } of await hourlyCounts(db, table, keys, new Date(start).toISOString())) {
      // Where midnight falls inside an hour of UTC, that hour counts for the day on which it begins.
      const index = Math.max(0, Math.floor((Date.parse(`${hour}:00:00Z`) - start) / DAY_MS));
      const day = activity.get(scope_key)?.[index];
      if (day) day[table] += count;
    }
  }
  return activity;
}

/** A page of the scopes that the caller may read, the most recently active first. Only that page is counted. */
export function overviewOfScopes(
  ledger: Ledger,
  { filter = "", limit, offset, utc_offset }: OverviewRequest,
): Promise<{ total: number; scopes: ScopeOverview[] }> {
  return ledger.store.read(async (db) => {
    const readable = (await scopesWithLatest(db)).filter(({ scope_id }) => ledger.access(scope_id, "read"));
    const matching = readable
      .filter(({ scope_id }) => scope_id.toLowerCase().includes(filter.trim().toLowerCase()))
      .map((scope) => {
        const times = [scope.memory, scope.source, scope.record].filter((time) => time !== null);
        return { ...scope, last_active: times.sort().at(-1) ?? scope.created_at };
      })
      .sort((a, b) => Date.parse(b.last_active) - Date.parse(a.last_active));
    const page = matching.slice(offset, offset + limit);
    if (page.length === 0) return { total: matching.length, scopes: [] };

    const ids = readable.map(({ scope_id }) => scope_id);
    const keys = page.map(({ id }) => id);
    const summaries = await summariseScopes(ledger, db, page);
    const activity = await activityOf(db, keys, utc_offset);
    const pending = await countRecords(db, keys, { kinds: CANDIDATE_KINDS, status: "pending" });
    const scopes: ScopeOverview[] = [];
    for (const [index, { id, scope_id, last_active }] of page.entries()) {
      const similar = new Set([...(await formerScopes(ledger, db, scope_id)), ...lookAlikes(scope_id, ids)]);
      scopes.push({
        ...(summaries[index] as ScopeSummary),
        last_active,
        pending: pending.get(id)?.count ?? 0,
        similar: [...similar].slice(0, MAX_SIMILAR),
        activity: activity.get(id) ?? [],
      });
    }
    return { total: matching.length, scopes };
  });
}
