// Stores a batch of another tool's memories in one scope.
import type { ScopeWrite } from "../../memory/ledger.js";
import type { Item } from "../../memory/projection.js";
import { advanceHead, createHead, fingerprintOf } from "../../memory/revisions.js";
import type { MemoryState } from "../../model/memory.js";
import { memoriesByFingerprint } from "../../store/imports.js";
import { type MemoryRow, memoryById } from "../../store/memories.js";
import { purgedUuids } from "../../store/purge-marks.js";
import { findScope } from "../../store/scopes.js";
import type { Db } from "../../store/store.js";
import type { ImportJob } from "../importer.js";
import { addSources, paced, purgeTest, type Said } from "../writes.js";

export interface Incoming extends Pick<MemoryRow, "uuid" | "session_id" | "created_at" | "updated_at"> {
  state: MemoryState;
  /** The whole text, when it is too long for a memory. */
  sources: Said[];
  /** Told which row holds it, new or not. */
  found(row: MemoryRow): void;
}

/** The memory that an earlier import made of this row, or one that says the same. */
async function twinOf(db: Db, scopeKey: number, { uuid, state, created_at }: Incoming): Promise<MemoryRow | undefined> {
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
const isNewer = (memory: Incoming, row: MemoryRow): boolean =>
  !row.retired_at && memory.updated_at > row.updated_at && fingerprintOf(memory.state) !== row.fingerprint;

async function wantedOf(job: ImportJob, db: Db, scopeId: string, batch: readonly Incoming[]): Promise<Incoming[]> {
  await job.ledger.find(db, scopeId, "write");
  const scope = await findScope(db, scopeId);
  const isPurged = await purgeTest(
    job,
    db,
    scopeId,
    batch.map((memory) => memory.session_id),
  );
  const purged =
    scope && !job.includePurged
      ? await purgedUuids(
          db,
          scope.id,
          batch.map((memory) => memory.uuid),
        )
      : new Set();
  const wanted: Incoming[] = [];
  for (const memory of batch) {
    const twin = scope && (await twinOf(db, scope.id, memory));
    if (twin && !isNewer(memory, twin)) {
      memory.found(twin);
      job.report.skipped++;
    } else if (!twin && (purged.has(memory.uuid) || isPurged(memory.session_id, memory.created_at))) {
      job.report.leftOutAsPurged();
    } else wanted.push(memory);
  }
  return wanted;
}

async function put(job: ImportJob, write: ScopeWrite, batch: readonly Incoming[]): Promise<number> {
  const { db, scope, projection } = write;
  // The new ones are indexed together, which is many times faster than one by one.
  const items: Item[] = [];
  const collecting = {
    ...write,
    projection: {
      ...projection,
      add: async (_db: Db, _key: number, added: readonly Item[]) => void items.push(...added),
    },
  };
  const index = async (): Promise<void> =>
    items.length > 0 ? projection.add(db, scope.id, items.splice(0)) : undefined;
  const purged = job.includePurged
    ? await purgedUuids(
        db,
        scope.id,
        batch.map((memory) => memory.uuid),
      )
    : new Set();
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
      memory.found(await advanceHead({ ...write, now: updated_at }, twin, state, "update"));
    } else {
      // A purged UUID stays purged on every replica.
      const identity = { uuid: purged.has(memory.uuid) ? undefined : memory.uuid, session_id, created_at, updated_at };
      memory.found(await createHead(collecting, state, identity));
    }
  }
  await index();
  job.report.added(scope.scope_id, stored);
  job.report.skipped += batch.length - stored;
  return stored;
}

/** Returns how many memories were created or brought up to date. */
export async function addMemories(job: ImportJob, scopeId: string, batch: readonly Incoming[]): Promise<number> {
  const wanted = await job.ledger.store.read((db) => wantedOf(job, db, scopeId, batch));
  if (wanted.length === 0) return 0;
  for (const { sources } of wanted) for (const source of sources) await addSources(job, scopeId, [source]);
  return paced(() => job.ledger.write(scopeId, (write) => put(job, write, wanted)));
}
