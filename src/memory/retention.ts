import { setImmediate as nextTurn } from "node:timers/promises";
import type { Config } from "../config/schema.js";
import { countTracesBefore, deleteTracesBefore } from "../store/hook-traces.js";
import { setPrunedBefore } from "../store/purge-marks.js";
import { deleteRows } from "../store/rows.js";
import { knownScopes, type ScopeRow } from "../store/scopes.js";
import { sourcesBefore } from "../store/sources.js";
import type { Db } from "../store/store.js";
import { DAY_MS } from "../system/time.js";
import type { Ledger } from "./ledger.js";
import { refsOf } from "./projection.js";
import { citedSourceIds } from "./references.js";

/** Small enough that a prompt which arrives meanwhile hardly waits. */
const PAGE = 500;

export interface Pruned {
  sources: number;
  /** Sources past their time that stay, because something cites them. */
  cited: number;
  traces: number;
}

interface PruneOptions {
  /** Also removes what deleted rows left behind on disk, which takes longer the larger the database is. */
  scrub?: boolean;
  /** Counts, and deletes nothing. */
  dryRun?: boolean;
  signal?: AbortSignal;
}

const daysAgo = (days: number): string => new Date(Date.now() - days * DAY_MS).toISOString();

async function pruneSources(
  ledger: Ledger,
  scope: ScopeRow,
  before: string,
  { dryRun, signal }: PruneOptions,
  total: Pruned,
): Promise<void> {
  for (let after = 0; !signal?.aborted; await nextTurn()) {
    const aged = await ledger.store.read((db) => sourcesBefore(db, scope.id, before, { after, limit: PAGE }));
    const last = aged.at(-1);
    if (!last) return;
    after = last.position;
    const uncited = async (db: Db): Promise<number[]> => {
      const cited = await citedSourceIds(db, scope.id);
      const ids = aged.filter(({ source_id }) => !cited.has(source_id)).map(({ id }) => id);
      total.sources += ids.length;
      total.cited += aged.length - ids.length;
      return ids;
    };
    if (dryRun) await ledger.store.read(uncited);
    else {
      await ledger.write(scope.scope_id, async ({ db, scope: locked, projection }) => {
        // Merged away meanwhile: its rows are another scope's now, and go with the next run.
        if (locked.id !== scope.id) return;
        const ids = await uncited(db);
        await projection.remove(db, scope.id, refsOf("source", ids), { erase: true });
        await deleteRows(db, "sources", ids);
        if (ids.length > 0) await setPrunedBefore(db, before);
      });
    }
  }
}

/**
 * Deletes what is older than the settings allow. Unlike a purge it writes nothing to the change log: how long one
 * database keeps its history must not decide that for the rest of a team.
 */
export async function prune(
  ledger: Ledger,
  { source_days, trace_days }: Config["retention"],
  options: PruneOptions = {},
): Promise<Pruned> {
  const { store } = ledger;
  const total = { sources: 0, cited: 0, traces: 0 };
  // Traces quote prompts, so none outlives the sources.
  const traceDays = Math.min(trace_days || Infinity, source_days || Infinity);
  if (traceDays < Infinity) {
    const before = daysAgo(traceDays);
    total.traces = await store.read((db) => countTracesBefore(db, before));
    if (total.traces > 0 && !options.dryRun) await store.write((db) => deleteTracesBefore(db, before));
  }
  if (source_days > 0) {
    const before = daysAgo(source_days);
    for (const scope of await store.read(knownScopes)) await pruneSources(ledger, scope, before, options, total);
  }
  if (options.scrub) await store.scrub({ shrink: true });
  return total;
}
