import { setTimeout as sleep } from "node:timers/promises";
import type { Config } from "../../config/schema.js";
import type { Ledger } from "../../memory/ledger.js";
import { recordRun } from "../../memory/sync/status.js";
import { tryProcessLock } from "../../sqlite/process-lock.js";
import { messageOf } from "../../system/errors.js";
import { configuredServer, httpRemote } from "./remote.js";
import type { SyncOptions, SyncReport } from "./run-state.js";
import { sync } from "./sync.js";

export interface RunOptions extends Pick<SyncOptions, "full" | "progress"> {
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
