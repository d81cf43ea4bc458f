// What the hooks gave, blocked and cost on this machine. The log holds ids and numbers and no text, so it outlives
// the traces. It is never synced or exported.
import type { Activity, Counts, Given, TurnActivity, UnusedMemories } from "../model/activity.js";
import { GIVEN_KINDS } from "../model/activity.js";
import {
  type ActivityRow,
  activeSessions,
  activityByMinute,
  activityOfSession,
  blocksByHook,
  givenMemories,
  type NewActivityRow,
  neverGivenMemories,
  savesByMinute,
  writtenHandoffsByMinute,
} from "../store/activity.js";
import { insertRows } from "../store/rows.js";
import { aliasesOf } from "../store/scopes.js";
import { CortexError } from "../system/errors.js";
import { DAY_MS, HOUR_MS } from "../system/time.js";
import { withTexts } from "./given.js";
import type { Ledger } from "./ledger.js";

export type { NewActivityRow };

const MAX_MEMORIES = 1000;
const MAX_SESSIONS = 100;
const UNITS: Record<string, number> = { m: 60_000, h: HOUR_MS, d: DAY_MS, w: 7 * DAY_MS };
const NOTHING: Counts = {
  prompts: 0,
  recalls: 0,
  saves: 0,
  blocks: 0,
  handoffs: 0,
  handoffs_written: 0,
  bytes: 0,
  recall_bytes: 0,
};

const dayOf = (date: Date): string =>
  new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);

/** The time that `7d`, `12h`, `2026-03-02` or a full ISO time stands for. A date begins at local midnight. */
function startOf(since: string): string {
  const text = since.trim();
  const [, count, unit = ""] = /^(\d{1,4})\s*([mhdw])$/.exec(text) ?? [];
  if (count) return new Date(Date.now() - Number(count) * (UNITS[unit] as number)).toISOString();
  const [, day = "", time] = /^(\d{4}-\d\d-\d\d)(T.+)?$/.exec(text) ?? [];
  const start = new Date(day + (time ?? "T00:00"));
  // JavaScript reads 30 February as a day in March.
  if (day && !Number.isNaN(start.getTime()) && dayOf(new Date(`${day}T12:00`)) === day) return start.toISOString();
  throw new CortexError("validation", "since: give a span such as 12h, 7d or 4w, or a date such as 2026-03-02");
}

export const logActivity = ({ store }: Ledger, rows: readonly NewActivityRow[]): Promise<void> =>
  store.write((db) => insertRows(db, "activity", rows));

/** A scope's counts from `span` on, in all and by day. */
export function readActivity(ledger: Ledger, scopeId: string, span: string): Promise<Activity> {
  const since = startOf(span);
  return ledger.read(scopeId, async (db, scope) => {
    const names = scope ? [scope.scope_id, ...(await aliasesOf(db, scope.id))] : [scopeId];
    const totals = { ...NOTHING };
    const days = new Map<string, Counts>();
    const add = (minute: string, field: keyof Counts, amount: number): void => {
      const day = dayOf(new Date(`${minute}Z`));
      const counts = days.get(day) ?? { ...NOTHING };
      days.set(day, counts);
      counts[field] += amount;
      totals[field] += amount;
    };
    for (const { minute, what, times, bytes } of await activityByMinute(db, names, since)) {
      add(minute, "bytes", bytes);
      if (what === "prompt") add(minute, "prompts", times);
      if (what === "block") add(minute, "blocks", times);
      if (what === "recall" || what === "announcement") {
        add(minute, what === "recall" ? "recalls" : "handoffs", times);
        add(minute, "recall_bytes", bytes);
      }
    }
    if (scope) {
      for (const { minute, times } of await savesByMinute(db, scope.id, since)) add(minute, "saves", times);
      for (const { minute, times } of await writtenHandoffsByMinute(db, scope.id, since))
        add(minute, "handoffs_written", times);
    }
    return {
      scope_id: scope?.scope_id ?? scopeId,
      since,
      totals,
      days: [...days].map(([day, counts]) => ({ day, ...counts })).sort((a, b) => a.day.localeCompare(b.day)),
      memories: await givenMemories(db, names, since, MAX_MEMORIES),
      blockers: await blocksByHook(db, names, since),
      sessions: await activeSessions(db, names, since, MAX_SESSIONS),
    };
  });
}

export const readUnusedMemories = (ledger: Ledger, scopeId: string, limit: number): Promise<UnusedMemories> =>
  ledger.read(scopeId, async (db, scope) =>
    scope ? neverGivenMemories(db, scope.id, limit) : { total: 0, memories: [] },
  );

function givenIn({ what, item_row, revision }: ActivityRow): Given[] {
  const kind = GIVEN_KINDS.find((each) => each === what);
  return kind ? [{ kind, id: item_row as number, revision: revision ?? undefined }] : [];
}

/** What was given and blocked at each turn of a session, in order. */
export async function readTurns(ledger: Ledger, sessionId: string): Promise<TurnActivity[]> {
  const rows = await ledger.store.read((db) => activityOfSession(db, sessionId));
  const groups: ActivityRow[][] = [[]];
  for (const row of rows.filter(({ scope_id }) => ledger.access(scope_id, "read"))) {
    if (row.what === "prompt") groups.push([]);
    groups.at(-1)?.push(row);
  }
  const turns: TurnActivity[] = [];
  for (const [turn, group] of groups.entries()) {
    if (!group[0]) continue;
    turns.push({
      turn,
      time: group[0].created_at,
      bytes: group.reduce((sum, { bytes }) => sum + bytes, 0),
      given: await withTexts(ledger, group.flatMap(givenIn)),
      blocked: group
        .filter(({ what }) => what === "block")
        .map(({ created_at, hook, tool }) => ({ time: created_at, hook: hook ?? "", tool: tool ?? undefined })),
    });
  }
  return turns;
}
