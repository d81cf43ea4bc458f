import type { Purged } from "../model/scope.js";
import { deleteActivity } from "../store/activity.js";
import { logEveryRow } from "../store/changes.js";
import { deleteHookState, deleteScopeData, deleteSession, deleteTraces } from "../store/erase.js";
import { markPurged } from "../store/purge-marks.js";
import { rowsOfSession, type ScopedRow, type ScopedTable } from "../store/rows.js";
import { countScope, markScopeKnown } from "../store/scopes.js";
import { pullAgain } from "../store/sync-state.js";
import { CortexError } from "../system/errors.js";
import { erase, namesOf } from "./erase.js";
import { type Target, writeRow } from "./ids.js";
import { finderOf, type Kind } from "./kinds/kind.js";
import { MEMORIES } from "./kinds/memory.js";
import { KINDS } from "./kinds/registry.js";
import { SOURCES } from "./kinds/source.js";
import type { Ledger, ScopeWrite } from "./ledger.js";
import { requireKnownScope } from "./scopes.js";
import { storeWaitingTurns } from "./waiting-turns.js";

async function scrubbed(ledger: Ledger, deletion: () => Promise<Purged>): Promise<Purged> {
  await storeWaitingTurns(ledger);
  const purged = await deletion();
  return { ...purged, ...(await ledger.store.scrub()) };
}

const purgedOf = (counts: Partial<Record<ScopedTable, number>>): Purged => ({
  sources: counts.sources ?? 0,
  memories: counts.memories ?? 0,
});

/** Erases one row of any kind, with its history and all that derives from it. */
export function purgeRow(kind: Kind, ledger: Ledger, target: Target): Promise<Purged> {
  const work = async (write: ScopeWrite, row: ScopedRow): Promise<Purged> =>
    purgedOf({ [kind.table]: await erase(write, kind, [row]) });
  return scrubbed(ledger, () => writeRow(ledger, kind.name, target, finderOf(kind), work, kind.rightToPurge?.()));
}

export const purgeMemory = (ledger: Ledger, target: Target): Promise<Purged> => purgeRow(MEMORIES, ledger, target);
export const purgeSource = (ledger: Ledger, target: Target): Promise<Purged> => purgeRow(SOURCES, ledger, target);

/** Erases a session of the scope with its sources, its prompts and whatever was saved in it. */
export function purgeSession(ledger: Ledger, scopeId: string, sessionId: string): Promise<Purged> {
  const eraseSession = async (write: ScopeWrite): Promise<Purged> => {
    const { db, scope } = write;
    const counts: Partial<Record<ScopedTable, number>> = {};
    let found = await deleteSession(db, await namesOf(write), sessionId);
    // Of the other kinds, a row with an empty session id was saved in no session.
    for (const kind of sessionId === "" ? [SOURCES] : KINDS) {
      const erased = await erase<ScopedRow>(write, kind, await rowsOfSession(db, kind, scope.id, sessionId));
      counts[kind.table] = erased;
      found ||= erased > 0;
    }
    if (!found) throw new CortexError("not_found", `session ${sessionId} not found in scope ${scopeId}`);
    await markPurged(db, scope.id, write.now, sessionId);
    await deleteHookState(db, sessionId);
    await deleteActivity(db, await namesOf(write), sessionId);
    await deleteTraces(db, await namesOf(write));
    return purgedOf(counts);
  };
  return scrubbed(ledger, () => ledger.write(scopeId, eraseSession));
}

/**
 * On the team server the purge reaches every laptop. On a laptop it clears only that copy, which the next sync fills
 * again: the server would see many single purges, and could not tell that they need an admin.
 */
export async function purgeScope(
  ledger: Ledger,
  scopeId: string,
  { spreads = ledger.store.tenant !== "" } = {},
): Promise<Purged> {
  const eraseAll = async (write: ScopeWrite): Promise<Purged> => {
    const { db, scope } = write;
    const counts = await countScope(db, scope);
    for (const kind of KINDS) await logEveryRow(db, kind, { op: "purge", of: scope.id, spreads });
    await pullAgain(db, await namesOf(write));
    await markPurged(db, scope.id, write.now);
    await write.projection.clear(db, scope.id);
    await deleteScopeData(db, scope.id, await namesOf(write));
    await markScopeKnown(db, scope.id, false);
    return { sources: counts.sources + counts.actions, memories: counts.memories + counts.retired };
  };
  return scrubbed(ledger, async () => {
    await ledger.store.read((db) => requireKnownScope(ledger, db, scopeId, "admin"));
    return ledger.write(scopeId, eraseAll, "admin");
  });
}
