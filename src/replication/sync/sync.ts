import type { Ledger } from "../../memory/ledger.js";
import { everyScope, syncScopes } from "../../store/sync-state.js";
import { offerMerges } from "./merges.js";
import type { Remote } from "./protocol.js";
import { pull } from "./pull.js";
import { push } from "./push.js";
import { type SyncOptions, type SyncReport, SyncRun } from "./run-state.js";
import { noteRun, readRun } from "./status.js";

/** A busy team always has something new. What is left after this many rounds waits for the next run. */
const MAX_ROUNDS = 4;

/** Loads the cursors, and brings them in line with the settings. An idle run writes nothing here. */
async function begin(run: SyncRun): Promise<void> {
  const { store } = run.ledger;
  const { sources, full } = run.options;
  const [stored, local] = await store.read(async (db) => [await syncScopes(db), await everyScope(db)] as const);
  for (const cursor of stored) if (run.matches(cursor.scope_id)) run.cursors.set(cursor.scope_id, cursor);
  const added = local.filter(({ scope_id }) => run.matches(scope_id) && !run.cursors.has(scope_id));
  const restarted = [...(full ? run.cursors.values() : []), ...added].map(({ scope_id }) => scope_id);
  const switched = [...run.cursors.values()].filter((cursor) => (cursor.sources === "on") !== sources);
  if (restarted.length + switched.length === 0) return;
  await store.write(async (db) => {
    // While sources were off the cursors skipped them, so turning them on starts both cursors again.
    for (const { scope_id } of switched) {
      await run.move(db, scope_id, sources ? { sources: "on", pulled: null, pushed: 0 } : { sources: "was" });
    }
    for (const scopeId of restarted) await run.restart(db, scopeId);
  });
}

/** A pulled purge sets `scrub_due` in the same transaction. If we crash before the wipe, the next sync does it. */
async function scrubIfDue({ store }: Ledger): Promise<void> {
  if (!(await store.read(readRun)).scrub_due) return;
  await store.scrub();
  await store.write((db) => noteRun(db, { scrub_due: false }));
}

/**
 * Pulls, then pushes: what was purged elsewhere is gone before it could be sent. It may be cut off at any point, and
 * the next run goes on from there. The caller keeps other runs on the same database away.
 */
export async function sync(ledger: Ledger, remote: Remote, options: SyncOptions): Promise<SyncReport> {
  const run = new SyncRun(ledger, remote, options);
  try {
    await begin(run);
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
