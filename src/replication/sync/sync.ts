import type { Ledger } from "../../memory/ledger.js";
import { everyScope, syncScopes } from "../../store/sync-state.js";
import { offerMerges } from "./merges.js";
import type { Remote } from "./protocol.js";
import { pull } from "./pull.js";
import { push } from "./push.js";
import { Session, type SyncOptions, type SyncReport } from "./session.js";
import { noteRun, readRun } from "./status.js";

/** A busy team always has something new. What is left after this many rounds waits for the next run. */
const MAX_ROUNDS = 4;

/** Loads the cursors, and brings them in line with the settings. An idle run writes nothing here. */
async function begin(session: Session): Promise<void> {
  const { store } = session.ledger;
  const { sources, full } = session.options;
  const [stored, local] = await store.read(async (db) => [await syncScopes(db), await everyScope(db)] as const);
  for (const cursor of stored) if (session.matches(cursor.scope_id)) session.cursors.set(cursor.scope_id, cursor);
  const added = local.filter(({ scope_id }) => session.matches(scope_id) && !session.cursors.has(scope_id));
  const restarted = [...(full ? session.cursors.values() : []), ...added].map(({ scope_id }) => scope_id);
  const switched = [...session.cursors.values()].filter((cursor) => (cursor.sources === "on") !== sources);
  if (restarted.length + switched.length === 0) return;
  await store.write(async (db) => {
    // The cursors have passed over the sources so far.
    for (const { scope_id } of switched) {
      await session.move(db, scope_id, sources ? { sources: "on", pulled: null, pushed: 0 } : { sources: "was" });
    }
    for (const scopeId of restarted) await session.restart(db, scopeId);
  });
}

/** The debt is stored with the purge that arrived, so a run that dies leaves it to the next. */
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
  const session = new Session(ledger, remote, options);
  try {
    await begin(session);
    for (let round = 0, again = true; again && round < MAX_ROUNDS; round++) {
      await pull(session);
      if (await offerMerges(session)) await pull(session);
      again = await push(session);
    }
  } finally {
    await scrubIfDue(ledger);
  }
  return session.report;
}
