import { setTimeout as sleep } from "node:timers/promises";
import type { Config } from "../../config/schema.js";
import type { Ledger } from "../../memory/ledger.js";
import { recordRun } from "../../memory/sync/status.js";
import { finishWipe } from "../../memory/wipe.js";
import { tryProcessLock } from "../../sqlite/process-lock.js";
import { messageOf } from "../../system/errors.js";
import { pull } from "./pull.js";
import { offerMerges, push } from "./push.js";
import { configuredServer, httpRemote, type Remote } from "./remote.js";
import { type SyncOptions, type SyncReport, SyncRun } from "./run-state.js";

/** A busy team always has something new. What is left after this many rounds waits for the next run. */
const MAX_ROUNDS = 4;

/**
 * Pulls, then pushes: what was purged elsewhere is gone before it could be sent. It may be cut off at any point, and
 * the next run goes on from there. The caller keeps other runs on the same database away.
 */
export async function sync(ledger: Ledger, remote: Remote, options: SyncOptions): Promise<SyncReport> {
  const run = new SyncRun(ledger, remote, options);
  try {
    await run.cursors.load(run.matches, options.full);
    for (let round = 0, again = true; again && round < MAX_ROUNDS; round++) {
      await pull(run);
      if (await offerMerges(run)) await pull(run);
      again = await push(run);
    }
    for (const { scope_id, held } of run.told.values())
      if (held)
        run.notice(`${scope_id}: removals that wait for an admin: ${held}; see "cortex team held --scope ${scope_id}"`);
  } finally {
    await finishWipe(ledger);
  }
  return run.report;
}

interface RunOptions extends Pick<SyncOptions, "full" | "progress"> {
  signal?: AbortSignal;
  /** Called once if another process is syncing, before the wait for it. */
  waiting?(): void;
}

async function takeTurn(file: string, { signal, waiting }: RunOptions): Promise<() => void> {
  for (let attempt = 0; ; attempt++) {
    const release = tryProcessLock(file);
    if (release) return release;
    if (attempt === 0) waiting?.();
    await sleep(100, undefined, { signal });
  }
}

/** Syncs this machine's database with its team server, one process at a time, and records how it went. */
export async function runSync(ledger: Ledger, settings: Config["sync"], options: RunOptions = {}): Promise<SyncReport> {
  const remote = httpRemote(configuredServer(settings), options.signal);
  const release = await takeTurn(`${ledger.database.location}.sync-lock`, options);
  try {
    const report = await sync(ledger, remote, { ...settings, ...options });
    const last_success = new Date().toISOString();
    await recordRun(ledger, { last_success, last_error: undefined, notices: report.notices });
    return report;
  } catch (error) {
    if (!options.signal?.aborted) await recordRun(ledger, { last_error: messageOf(error) });
    throw error;
  } finally {
    release();
  }
}
