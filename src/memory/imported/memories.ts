// Stores a batch of another tool's memories in one scope.

import type { MemoryState } from "../../model/memory.js";
import { memoriesByFingerprint } from "../../store/imports.js";
import { type MemoryRow, memoryById } from "../../store/memories.js";
import { purgedUuids } from "../../store/purge-marks.js";
import { uuidsOf } from "../../store/rows.js";
import { findScope } from "../../store/scopes.js";
import type { Db } from "../../store/store.js";
import { storeLink } from "../kinds/link.js";
import { MEMORIES } from "../kinds/memory.js";
import type { ScopeWrite } from "../ledger.js";
import { supersedes } from "../links.js";
import { fingerprintOf, hasSameWords } from "../memory.js";
import type { Recallable } from "../projection.js";
import { purgedAmong, stateDigest } from "../purged-texts.js";
import { put } from "../revisions.js";
import { type ImportTarget, purgeTest } from "./sessions.js";

export type StoredMemory = Pick<MemoryRow, "id" | "uuid" | "scope_key">;

export interface ImportedMemory extends Pick<MemoryRow, "uuid" | "session_id" | "created_at" | "updated_at"> {
  state: MemoryState;
  /** Told which row holds it, new or not. */
  found(row: StoredMemory): void;
}

/** The memory that an earlier import made of this row, or one that says the same. */
async function twinOf(
  db: Db,
  scopeKey: number,
  { uuid, state, created_at }: ImportedMemory,
): Promise<MemoryRow | undefined> {
  const imported = await memoryById(db, uuid);
  if (imported) return imported;
  const twins = await memoriesByFingerprint(db, scopeKey, fingerprintOf(state));
  // A passive capture records that something happened, and it may happen twice.
  const isSameEvent = (row: MemoryRow): boolean => row.created_at.slice(0, 19) === created_at.slice(0, 19);
  return twins.find(
    (row) =>
      row.personal === Number(state.personal) &&
      row.topic_key === state.topic_key &&
      (state.type !== "passive" || isSameEvent(row)),
  );
}

/** Whether its tool has changed it since anyone last did here. */
const isNewer = (memory: ImportedMemory, row: MemoryRow): boolean =>
  !row.retired_at && memory.updated_at > row.updated_at && !hasSameWords(memory.state, row);

/** The memories that are new or changed and were not purged, and how many were purged. Takes no lock. */
export function wantedMemories<Memory extends ImportedMemory>(
  target: ImportTarget,
  scopeId: string,
  batch: readonly Memory[],
): Promise<{ wanted: Memory[]; purged: number }> {
  return target.ledger.store.read(async (db) => {
    await target.ledger.find(db, scopeId, "write");
    const scope = await findScope(db, scopeId);
    const isPurged = await purgeTest(target, db, scopeId, batch);
    const tombstones = scope && !target.includePurged ? await purgedUuids(db, scope.id, uuidsOf(batch)) : new Set();
    const erased = await purgedAmong(
      db,
      target.ledger.access,
      target.includePurged ? [] : batch,
      ({ state, created_at }) => [stateDigest(MEMORIES.name, state, created_at)],
    );
    const wanted: Memory[] = [];
    let purged = 0;
    for (const memory of batch) {
      const twin = scope && (await twinOf(db, scope.id, memory));
      if (twin && !isNewer(memory, twin)) memory.found(twin);
      else if (erased.has(memory)) purged++;
      else if (!twin && (tombstones.has(memory.uuid) || isPurged(memory.session_id, memory.created_at))) purged++;
      else wanted.push(memory);
    }
    return { wanted, purged };
  });
}

/** Returns how many memories were created or brought up to date. */
export async function storeWantedMemories(
  target: ImportTarget,
  write: ScopeWrite,
  batch: readonly ImportedMemory[],
): Promise<number> {
  const { db, scope, projection } = write;
  // The new ones are indexed together, which is many times faster than one by one.
  const items: Recallable[] = [];
  const collecting = {
    ...write,
    projection: {
      ...projection,
      add: async (_db: Db, _key: number, added: readonly Recallable[]) => void items.push(...added),
    },
  };
  const index = async (): Promise<void> =>
    items.length > 0 ? projection.add(db, scope.id, items.splice(0)) : undefined;
  const purged = target.includePurged ? await purgedUuids(db, scope.id, uuidsOf(batch)) : new Set();
  let stored = 0;
  for (const memory of batch) {
    const { state, session_id, created_at, updated_at } = memory;
    const twin = await twinOf(db, scope.id, memory);
    if (twin && !isNewer(memory, twin)) {
      memory.found(twin);
      continue;
    }
    stored++;
    if (twin) {
      await index();
      memory.found(await put({ ...write, now: updated_at }, MEMORIES, twin, { state }));
    } else {
      // A purged UUID stays purged on every replica.
      const identity = { uuid: purged.has(memory.uuid) ? undefined : memory.uuid, session_id, created_at };
      memory.found(await put({ ...collecting, now: updated_at }, MEMORIES, identity, { state }));
    }
  }
  await index();
  return stored;
}

/** Returns false for a link that exists already, that the user removed, or that would close a cycle of supersessions. */
export async function storeImportedLink(write: ScopeWrite, row: Parameters<typeof storeLink>[1]): Promise<boolean> {
  if ((await purgedUuids(write.db, write.scope.id, [row.uuid])).size > 0) return false;
  if (row.type === "supersedes" && (await supersedes(write.db, row.to_row, row.from_row))) return false;
  return Boolean(await storeLink(write, row));
}
