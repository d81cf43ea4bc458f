import type { Ledger } from "../../memory/ledger.js";
import { scrubIfDue } from "../../memory/sync/status.js";
import { pull } from "./pull.js";
import { offerMerges, push } from "./push.js";
import type { Remote } from "./remote.js";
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
  } finally {
    await scrubIfDue(ledger);
  }
  return run.report;
}
