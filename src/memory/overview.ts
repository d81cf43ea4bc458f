import { CANDIDATE_KINDS } from "../model/candidate.js";
import type { ActivityDay, ScopeOverview, ScopeSummary } from "../model/scope.js";
import { countRecords, countsBetween, scopesWithLatest } from "../store/scope-activity.js";
import type { Db } from "../store/store.js";
import { DAY_MS } from "../system/time.js";
import type { Ledger } from "./ledger.js";
import { similarScopes, summariseScopes } from "./scopes.js";

const DAYS = 30;

export interface OverviewRequest {
  /** Only ids that hold this text, in any case. */
  filter?: string;
  limit: number;
  offset: number;
  /** Minutes by which the caller's clock is ahead of UTC. */
  utc_offset: number;
}

async function activityOf(db: Db, keys: readonly number[], utcOffset: number): Promise<(key: number) => ActivityDay[]> {
  const shift = utcOffset * 60_000;
  const firstDay = Math.floor((Date.now() + shift) / DAY_MS) - DAYS + 1;
  const timeOf = (day: number, less = 0): string => new Date((firstDay + day) * DAY_MS - less).toISOString();
  const midnights = Array.from({ length: DAYS + 1 }, (_, day) => timeOf(day, shift));
  const memories = await countsBetween(db, "memories", keys, midnights);
  const sources = await countsBetween(db, "sources", keys, midnights);
  return (key) =>
    Array.from({ length: DAYS }, (_, day) => ({
      day: timeOf(day).slice(0, 10),
      memories: memories.get(key)?.[day] ?? 0,
      sources: sources.get(key)?.[day] ?? 0,
    }));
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
      const similar = await similarScopes(ledger, db, scope_id, ids);
      scopes.push({
        ...(summaries[index] as ScopeSummary),
        last_active,
        pending: pending.get(id)?.count ?? 0,
        similar,
        newer: similar.filter((other) => readable.some((scope) => scope.scope_id === other && scope.id > id)),
        activity: activity(id),
      });
    }
    return { total: matching.length, scopes };
  });
}
