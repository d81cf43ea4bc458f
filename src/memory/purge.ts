import type { Purged } from "../model/scope.js";
import { deleteActivity } from "../store/activity.js";
import { sessionsOf } from "../store/archive.js";
import { logEveryRow } from "../store/changes.js";
import { deleteHookState, deleteScopeData, deleteSession, deleteTraces, handoffHeads } from "../store/erase.js";
import { markAllPurged, markOf, markPurged } from "../store/purge-marks.js";
import { pagesIn, rowsOfSession, type ScopedRow, type ScopedTable } from "../store/rows.js";
import { countScope, markScopeKnown } from "../store/scopes.js";
import { type SessionRow, sessionsById } from "../store/sessions.js";
import { pullAgain } from "../store/sync-state.js";
import { markReported, noteReport, unreported } from "../store/wipes.js";
import { CortexError, codeOf } from "../system/errors.js";
import { Quotes } from "../text/quotes.js";
import { namesOf, noteTexts, owesWipe } from "./erase.js";
import { locate, type Target, writeRow } from "./ids.js";
import { finderOf, type Kind } from "./kinds/kind.js";
import { MEMORIES } from "./kinds/memory.js";
import { KINDS } from "./kinds/registry.js";
import { SOURCES } from "./kinds/source.js";
import type { Ledger, ScopeWrite } from "./ledger.js";
import { deleteOutputs } from "./output-files.js";
import { rememberPurged, summaryDigest } from "./purged-texts.js";
import { eraseQuotes } from "./residue.js";
import { requireKnownScope } from "./scopes.js";
import { type Removed, remove, removeOne, spared } from "./team/purge.js";
import { storeWaitingTurns } from "./waiting-turns.js";
import { wipe } from "./wipe.js";

type Note = (write: ScopeWrite, purged: Purged) => Promise<Purged>;

/**
 * Runs `deletion`, which passes its result through `note` before it commits, and then wipes the files. If an earlier
 * purge of `target` was cut off after its commit, this one finishes it and gives its result.
 */
async function wiped(ledger: Ledger, target: unknown[], deletion: (note: Note) => Promise<Purged>): Promise<Purged> {
  const { store } = ledger;
  if (store.tenant !== "") return deletion(async (_write, purged) => purged);
  const key = markOf(JSON.stringify(target));
  await storeWaitingTurns(ledger);
  const purged = await deletion(async ({ db }, result) => {
    await noteReport(db, key, JSON.stringify(result));
    return result;
  }).catch(async (error): Promise<Purged> => {
    const earlier = codeOf(error) === "not_found" && (await store.read((db) => unreported(db, key)));
    if (!earlier) throw error;
    return JSON.parse(earlier);
  });
  const scrubbed = await wipe(ledger);
  await store.write((db) => markReported(db, key));
  return { ...purged, ...scrubbed };
}

const purgedOf = (results: readonly [ScopedTable, Removed][]): Purged => ({
  sources: results.find(([table]) => table === "sources")?.[1].erased ?? 0,
  memories: results.find(([table]) => table === "memories")?.[1].erased ?? 0,
  ...spared(results.map(([, removed]) => removed)),
});

/** Adds to the result of `work` how many written handoffs it took along, which the user did not name. */
async function countingHandoffs({ db, scope }: ScopeWrite, work: () => Promise<Purged>): Promise<Purged> {
  const count = async (): Promise<number> =>
    (await handoffHeads(db, scope.id)).filter(({ kind }) => kind === "handoff").length;
  const before = await count();
  const purged = await work();
  const handoffs = before - (await count());
  return handoffs > 0 ? { ...purged, handoffs } : purged;
}

/** Erases one row of any kind, with its history and all that derives from it. */
export function purgeRow(kind: Kind, ledger: Ledger, target: Target): Promise<Purged> {
  return wiped(ledger, [kind.name, target.id], (note) => {
    const work = async (write: ScopeWrite, row: ScopedRow): Promise<Purged> => {
      const eraseRow = async (): Promise<Purged> => purgedOf([[kind.table, await removeOne(write, kind, row)]]);
      return note(write, await (kind.table === "sources" ? countingHandoffs(write, eraseRow) : eraseRow()));
    };
    return writeRow(ledger, kind.name, target, finderOf(kind), work);
  });
}

/** Keeps these sessions, with their summaries, out of every later import. */
async function markSessions(
  write: ScopeWrite,
  sessions: readonly Pick<SessionRow, "session_id" | "summary">[],
): Promise<void> {
  await markAllPurged(
    write.db,
    write.scope.id,
    write.now,
    sessions.map(({ session_id }) => session_id),
  );
  await rememberPurged(
    write,
    sessions.flatMap(({ summary }) => (summary ? summaryDigest(summary) : [])),
  );
}

/** The scope that holds a row, for the question before its purge. `undefined` if the caller can see no such row. */
export function scopeOfRow(kind: Kind, ledger: Ledger, target: Target): Promise<string | undefined> {
  return ledger.store.read((db) =>
    locate(ledger, db, kind.name, target, finderOf(kind)).then(
      ({ scope }) => scope.scope_id,
      (error) => (codeOf(error) === "not_found" ? undefined : Promise.reject(error)),
    ),
  );
}

export const purgeMemory = (ledger: Ledger, target: Target): Promise<Purged> => purgeRow(MEMORIES, ledger, target);

/** Erases a session of the scope with its sources, its prompts and whatever was saved in it. */
export function purgeSession(ledger: Ledger, scopeId: string, sessionId: string): Promise<Purged> {
  const eraseSession = async (write: ScopeWrite): Promise<Purged> => {
    const { db, scope } = write;
    const results: [ScopedTable, Removed][] = [];
    const names = await namesOf(write);
    await markSessions(
      write,
      (await sessionsById(db, sessionId)).filter(({ scope_id }) => names.includes(scope_id)),
    );
    let found = await deleteSession(db, names, sessionId);
    // Of the other kinds, a row with an empty session id was saved in no session.
    for (const kind of sessionId === "" ? [SOURCES] : KINDS) {
      const rows = await rowsOfSession(db, kind, scope.id, sessionId);
      results.push([kind.table, await remove<ScopedRow>(write, kind, rows)]);
      found ||= rows.length > 0;
    }
    if (!found) throw new CortexError("not_found", `session ${sessionId} not found in scope ${scopeId}`);
    await markPurged(db, scope.id, write.now, sessionId);
    await deleteHookState(db, sessionId);
    await deleteActivity(db, names, sessionId);
    await deleteTraces(db, sessionId);
    deleteOutputs(write.store.savedOutputs, { sessionIds: [sessionId] });
    await owesWipe(write);
    return purgedOf(results);
  };
  return wiped(ledger, ["session", scopeId, sessionId], (note) =>
    ledger.write(scopeId, async (write) => note(write, await countingHandoffs(write, () => eraseSession(write)))),
  );
}

/** Does for a whole scope what `erase` does beside deleting rows. */
async function forgetScope(write: ScopeWrite): Promise<void> {
  const { db, store, scope } = write;
  const scopeIds = await namesOf(write);
  // A session of another scope may have saved or read a memory. The sources are too many to search for.
  const quotes = new Quotes();
  for (const kind of KINDS.filter(({ holdsText }) => holdsText)) {
    const wanted = kind.table === "sources" || store.tenant !== "" ? undefined : quotes;
    for await (const page of pagesIn(db, kind, scope.id)) await noteTexts<ScopedRow>(write, kind, page, wanted);
  }
  for (const scopeId of scopeIds) await markSessions(write, await sessionsOf(db, scopeId));
  await eraseQuotes(write, quotes);
  deleteOutputs(store.savedOutputs, { scopeIds });
  await owesWipe(write);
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
    await forgetScope(write);
    for (const kind of KINDS) await logEveryRow(db, kind, { op: "purge", of: scope.id, spreads });
    await pullAgain(db, await namesOf(write));
    await markPurged(db, scope.id, write.now);
    await write.projection.clear(db, scope.id);
    await deleteScopeData(db, scope.id, await namesOf(write));
    await markScopeKnown(db, scope.id, false);
    return { sources: counts.sources + counts.actions, memories: counts.memories + counts.retired };
  };
  return wiped(ledger, ["scope", scopeId], async (note) => {
    await ledger.store.read((db) => requireKnownScope(ledger, db, scopeId, "admin"));
    return ledger.write(scopeId, async (write) => note(write, await eraseAll(write)), "admin");
  });
}
