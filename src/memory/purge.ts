import type { Purged } from "../model/scope.js";
import { type Change, changed } from "../store/changes.js";
import {
  deleteHookState,
  deleteRows,
  deleteScopeData,
  deleteSession,
  deleteTraces,
  type RowIdentity,
  rowsOfSession,
} from "../store/erase.js";
import { linksAt } from "../store/links.js";
import { memoryById } from "../store/memories.js";
import { markPurged, markSessionsOf } from "../store/purge-marks.js";
import { recordsIn } from "../store/records.js";
import { logScopePurge } from "../store/scoped-tables.js";
import { aliasesOf, countScope, markScopeKnown } from "../store/scopes.js";
import { sourceById } from "../store/sources.js";
import { rowsById, withFolded } from "../store/sync-rows.js";
import { pullAgain } from "../store/sync-state.js";
import { CortexError } from "../system/errors.js";
import { requireAccess } from "./access.js";
import { CANDIDATES } from "./candidates.js";
import { type Target, writeRow } from "./ids.js";
import type { Ledger, ScopeWrite } from "./ledger.js";
import { dropLink } from "./links.js";
import type { ItemRef } from "./projection.js";
import { entityOf, type Family, finderOf, isLocalRecord } from "./records.js";
import { requireKnownScope } from "./scopes.js";

async function namesOf({ db, scope }: ScopeWrite): Promise<string[]> {
  return [scope.scope_id, ...(await aliasesOf(db, scope.id))];
}

const idsOf = (rows: readonly RowIdentity[]): number[] => rows.map(({ id }) => id);

/**
 * Deletes rows with everything derived from them, which includes a memory that sync has folded together with one of
 * these. Call `store.scrub()` after the commit.
 */
export async function eraseItems(
  write: ScopeWrite,
  { sources = [], memories: named = [] }: { sources?: readonly RowIdentity[]; memories?: readonly RowIdentity[] },
): Promise<Purged> {
  const { db, scope } = write;
  const memories = await rowsById(db, "memories", await withFolded(db, "memory_revisions", scope.id, idsOf(named)));
  for (const memory of memories) for (const link of await linksAt(db, memory.id)) await dropLink(write, link);
  const refs: ItemRef[] = [
    ...sources.map(({ id }) => ({ kind: "source", rowId: id }) as const),
    ...memories.map(({ id }) => ({ kind: "memory", rowId: id }) as const),
  ];
  await write.projection.remove(db, scope.id, refs, { erase: true });
  await markSessionsOf(db, scope.id, write.now, sources);
  await deleteRows(db, "sources", idsOf(sources));
  await deleteRows(db, "memories", idsOf(memories));
  await deleteTraces(db, await namesOf(write));
  await write.log([
    ...changed("source", "purge", sources),
    ...memories.map(
      ({ uuid, personal }): Change => ({ entity: "memory", uuid, op: "purge", reach: personal ? "local" : null }),
    ),
  ]);
  return { sources: sources.length, memories: memories.length };
}

export async function eraseRecords(write: ScopeWrite, named: readonly RowIdentity[]): Promise<void> {
  const { db, scope } = write;
  const rows = await rowsById(db, "records", await withFolded(db, "record_revisions", scope.id, idsOf(named)));
  // Erasing a candidate that was reviewed can end a rule, or let a rejected one be proposed again.
  if (rows.some((row) => CANDIDATES.kinds.includes(row.kind) && row.status !== "pending")) {
    requireAccess(write.access, scope.scope_id, "review");
  }
  await deleteRows(db, "records", idsOf(rows));
  await deleteTraces(db, await namesOf(write));
  await write.log(rows.flatMap((row) => (isLocalRecord(row) ? [] : changed(entityOf(row), "purge", [row]))));
}

/** Hooks may have kept a session's prompts: as its objective or constraints, or in its checkpoint. */
export async function eraseHookCopies(write: ScopeWrite, sessionId: string): Promise<void> {
  await deleteHookState(write.db, sessionId);
  await eraseRecords(
    write,
    await recordsIn(write.db, write.scope.id, { kinds: ["checkpoint"], sessionId, limit: 1000 }),
  );
}

async function scrubbed<T>(ledger: Ledger, deletion: Promise<T>): Promise<T> {
  const purged = await deletion;
  await ledger.store.scrub();
  return purged;
}

export function purgeMemory(ledger: Ledger, target: Target): Promise<Purged> {
  return scrubbed(
    ledger,
    writeRow(ledger, "memory", target, memoryById, (write, row) => eraseItems(write, { memories: [row] })),
  );
}

export function purgeSource(ledger: Ledger, target: Target): Promise<Purged> {
  const deletion = writeRow(ledger, "source", target, sourceById, async (write, row) => {
    if (row.session_id) await eraseHookCopies(write, row.session_id);
    return eraseItems(write, { sources: [row] });
  });
  return scrubbed(ledger, deletion);
}

/** Erasing a candidate can end a rule, so it takes the right to review. */
export function purgeRecord(family: Family<unknown>, ledger: Ledger, target: Target): Promise<void> {
  const right = family === CANDIDATES ? "review" : "write";
  return scrubbed(
    ledger,
    writeRow(ledger, family.what, target, finderOf(family), (write, row) => eraseRecords(write, [row]), right),
  );
}

/** Erases a session of the scope with its sources, its prompts and the memories saved in it. */
export function purgeSession(ledger: Ledger, scopeId: string, sessionId: string): Promise<Purged> {
  const deletion = ledger.write(scopeId, async (write) => {
    const { db, scope } = write;
    const sources = await rowsOfSession(db, "sources", scope.id, sessionId);
    const memories = sessionId === "" ? [] : await rowsOfSession(db, "memories", scope.id, sessionId);
    const records = sessionId === "" ? [] : await rowsOfSession(db, "records", scope.id, sessionId);
    const recorded = await deleteSession(db, await namesOf(write), sessionId);
    if (!recorded && sources.length + memories.length + records.length === 0) {
      throw new CortexError("not_found", `session ${sessionId} not found in scope ${scopeId}`);
    }
    await markPurged(db, scope.id, write.now, sessionId);
    await deleteHookState(db, sessionId);
    await eraseRecords(write, records);
    return eraseItems(write, { sources, memories });
  });
  return scrubbed(ledger, deletion);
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
  await ledger.store.read((db) => requireKnownScope(ledger, db, scopeId, "admin"));
  const erase = async (write: ScopeWrite): Promise<Purged> => {
    const { db, scope } = write;
    const counts = await countScope(db, scope);
    await logScopePurge(db, scope.id, spreads);
    await pullAgain(db, await namesOf(write));
    await markPurged(db, scope.id, write.now);
    await write.projection.clear(db, scope.id);
    await deleteScopeData(db, scope.id, await namesOf(write));
    await markScopeKnown(db, scope.id, false);
    return { sources: counts.sources, memories: counts.memories + counts.retired };
  };
  return scrubbed(ledger, ledger.write(scopeId, erase, "admin"));
}
