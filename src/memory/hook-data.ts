// What hooks keep on this machine: each session's state, and traces of events. Neither is synced or exported.

import { hookStateOf, latestOfSlot, putHookState, trimHookState } from "../store/hook-state.js";
import {
  appendTraces,
  type TracedSession,
  tracedSessions,
  tracesNamingBlock,
  tracesOfSession,
} from "../store/hook-traces.js";
import { lastPurges } from "../store/purge-marks.js";
import { findScope } from "../store/scopes.js";
import type { Ledger } from "./ledger.js";
import { tracesKey } from "./purged-texts.js";

export type { TracedSession };

/** Changes whenever slots may have been deleted, by any process. `undefined` while that is not known. */
export const slotsStamp = ({ store }: Ledger): string | undefined => store.hookStateStamp?.();

/** Slot name → JSON. */
export async function loadSlots({ store }: Ledger, sessionKey: string): Promise<Map<string, string>> {
  const rows = await store.read((db) => hookStateOf(db, sessionKey));
  return new Map(rows.map((row) => [row.slot, row.value]));
}

/** The JSON of one slot in the sessions of a scope that set it last. */
export async function latestSlots({ store }: Ledger, scopeId: string, slot: string, limit: number): Promise<string[]> {
  // The team server runs no hooks.
  if (store.tenant !== "") return [];
  return (await store.read((db) => latestOfSlot(db, scopeId, slot, limit))).map(({ value }) => value);
}

/** The session's id and scope are stored with each slot, so that a purge of either finds it. */
export function saveSlots(
  { store }: Ledger,
  owner: { session_key: string; session_id: string; scope_id: string },
  slots: Iterable<[slot: string, json: string]>,
): Promise<void> {
  const updated_at = new Date().toISOString();
  return store.write(async (db) => {
    for (const [slot, value] of slots) await putHookState(db, { ...owner, slot, value, updated_at });
  });
}

/** Keeps the state of the `keep` most recently active sessions. */
export const trimSlots = ({ store }: Ledger, keep: number): Promise<void> =>
  store.write((db) => trimHookState(db, keep));

/** Adds traces, but for those that a purge of their session has overtaken, and drops all but the newest `keep`. */
export function saveTraces({ store }: Ledger, rows: Parameters<typeof appendTraces>[1], keep: number): Promise<void> {
  return store.write(async (db) => {
    const kept = [];
    for (const scopeId of new Set(rows.map((row) => row.scope_id))) {
      const own = rows.filter((row) => row.scope_id === scopeId);
      const keys = own.flatMap(({ session_id }) => [session_id, tracesKey(session_id)]);
      const purges = await lastPurges(db, (await findScope(db, scopeId))?.id, keys);
      for (const row of own) {
        const purgedAt = Math.max(purges(row.session_id), purges(tracesKey(row.session_id)));
        // A purge that lies in the future only shows that the clock was set back.
        if (Date.parse(row.created_at) >= purgedAt || purgedAt > Date.now()) kept.push(row);
      }
    }
    await appendTraces(db, kept, keep);
  });
}

/** The JSON of a session's newest `limit` traces, oldest first. */
export const loadTraces = ({ store }: Ledger, sessionId: string, limit: number): Promise<string[]> =>
  store.read((db) => tracesOfSession(db, sessionId, limit));

/** The JSON of the traces that may be of a block, newest first. */
export const loadBlockTraces = ({ store }: Ledger, of: Parameters<typeof tracesNamingBlock>[1]): Promise<string[]> =>
  store.read((db) => tracesNamingBlock(db, of));

/** Most recently active first. */
export const listTracedSessions = ({ store }: Ledger, scopeId?: string): Promise<TracedSession[]> =>
  store.read((db) => tracedSessions(db, scopeId));
