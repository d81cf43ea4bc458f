// What hooks keep on this machine: each session's state, and traces of events. Neither is synced or exported.
import { hookStateOf, latestOfSlot, putHookState, trimHookState } from "../store/hook-state.js";
import { appendTraces, type TracedSession, tracedSessions, tracesOfSession } from "../store/hook-traces.js";
import type { Ledger } from "./ledger.js";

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

/** Adds traces and drops all but the newest `keep`. */
export const saveTraces = ({ store }: Ledger, rows: Parameters<typeof appendTraces>[1], keep: number): Promise<void> =>
  store.write((db) => appendTraces(db, rows, keep));

/** The JSON of a session's newest `limit` traces, oldest first. */
export const loadTraces = ({ store }: Ledger, sessionId: string, limit: number): Promise<string[]> =>
  store.read((db) => tracesOfSession(db, sessionId, limit));

/** Most recently active first. */
export const listTracedSessions = ({ store }: Ledger, scopeId?: string): Promise<TracedSession[]> =>
  store.read((db) => tracedSessions(db, scopeId));
