// Takes in revisions that were made elsewhere: by another replica, or before an export. Each is stored once, in any
// order, and the row's head is elected again. Callers have validated them, and have left out what was purged.

import type { Change } from "../store/changes.js";
import { indexCitations } from "../store/citations.js";
import { type MemoryRow, type RevisionRow, updateMemoryHead } from "../store/memories.js";
import { type RecordRevisionRow, type RecordRow, updateRecordHead } from "../store/records.js";
import { insertRows, lineageOf, type RevisionTable, type RowOf, rowsById, rowsByUuid } from "../store/sync-rows.js";
import { CortexError } from "../system/errors.js";
import { elect, leavesOf, weighMemory, weighRecord } from "./heads.js";
import type { ScopeWrite } from "./ledger.js";
import { entityOf, isLocalRecord } from "./records.js";
import { affectedBy, headColumns, reproject } from "./revisions.js";

/** A revision, with what never changes about the row that it is `of`. */
export type MemoryRevision = Omit<RevisionRow, "id" | "memory_row"> & {
  of: Pick<MemoryRow, "uuid" | "session_id" | "created_at">;
};

export type RecordRevision = Omit<RecordRevisionRow, "id" | "record_row"> & {
  of: Pick<RecordRow, "uuid" | "kind" | "name" | "session_id" | "created_at">;
};

export interface Replicated<Row> {
  /** How many revisions were not there yet. */
  added: number;
  /** The rows that got one, as they are now. */
  heads: Row[];
}

/** Leaves out the revisions that are already there, and tells the rows that are new from those that exist. */
async function sortOut<Name extends "memories" | "records", Each extends MemoryRevision | RecordRevision>(
  { db, scope }: ScopeWrite,
  table: Name,
  revisionTable: RevisionTable,
  revisions: readonly Each[],
): Promise<{ fresh: Each[]; born: [Each, ...Each[]][]; existing: RowOf<Name>[] }> {
  const unknown = new Map(revisions.map((revision) => [revision.uuid, revision]));
  for (const { uuid } of await rowsByUuid(db, revisionTable, [...unknown.keys()])) unknown.delete(uuid);
  const fresh = [...unknown.values()];
  const groups = new Map<string, [Each, ...Each[]]>();
  for (const each of fresh) if (!groups.get(each.of.uuid)?.push(each)) groups.set(each.of.uuid, [each]);
  const existing = await rowsByUuid(db, table, [...groups.keys()]);
  for (const { uuid, scope_key } of existing as RowOf<"memories" | "records">[]) {
    if (scope_key !== scope.id) throw new CortexError("conflict", `${uuid} belongs to another scope`);
    groups.delete(uuid);
  }
  return { fresh, born: [...groups.values()], existing };
}

async function storedLeaves<Name extends RevisionTable>(
  { db }: ScopeWrite,
  table: Name,
  owner: number,
): Promise<RowOf<Name>[]> {
  const leaves = leavesOf(await lineageOf(db, table, [owner]));
  return rowsById(
    db,
    table,
    leaves.map(({ id }) => id),
  );
}

function memoryHead(leaves: readonly Omit<MemoryRevision, "of">[]) {
  const { head, ...rivalry } = elect(leaves, weighMemory);
  return { ...headColumns(JSON.parse(head.state), head), ...rivalry };
}

export async function replicateMemories(
  write: ScopeWrite,
  revisions: readonly MemoryRevision[],
): Promise<Replicated<MemoryRow>> {
  const { db, scope } = write;
  const { fresh, born, existing } = await sortOut(write, "memories", "memory_revisions", revisions);
  const rows = born.map((group) => ({ ...group[0].of, ...memoryHead(leavesOf(group)), scope_key: scope.id }));
  const ids = await insertRows(db, "memories", rows);
  const heads: MemoryRow[] = rows.map((row) => ({ ...row, id: ids.get(row.uuid) as number }));
  for (const row of existing) ids.set(row.uuid, row.id);
  const owned = fresh.map(({ of, ...revision }) => ({ ...revision, memory_row: ids.get(of.uuid) as number }));
  await insertRows(db, "memory_revisions", owned);

  for (const row of heads) await indexCitations(db, row, { isNew: true });
  const items = heads.flatMap((row) => (row.retired_at ? [] : { kind: "memory" as const, row }));
  await write.projection.add(db, scope.id, items);
  const moved: number[] = [];
  for (const before of existing) {
    const row = await updateMemoryHead(
      db,
      before.id,
      memoryHead(await storedLeaves(write, "memory_revisions", before.id)),
    );
    heads.push(row);
    if (row.revision_uuid === before.revision_uuid) continue;
    await indexCitations(db, row);
    moved.push(...(await affectedBy(write, before, row)));
  }
  await reproject(write, [...new Set(moved)]);

  const personal = new Set(heads.flatMap((row) => (row.personal ? row.uuid : [])));
  await write.log(
    fresh.map(({ of: { uuid }, uuid: revision_uuid }): Change => {
      return { entity: "memory", uuid, op: "put", revision_uuid, reach: personal.has(uuid) ? "local" : null };
    }),
  );
  return { added: fresh.length, heads };
}

function recordHead(leaves: readonly Omit<RecordRevision, "of">[]) {
  const { head, ...rivalry } = elect(leaves, weighRecord);
  const { uuid, revision, status, state, created_at } = head;
  return { revision_uuid: uuid, revision, status, state, updated_at: created_at, ...rivalry };
}

export async function replicateRecords(
  write: ScopeWrite,
  revisions: readonly RecordRevision[],
): Promise<Replicated<RecordRow>> {
  const { db, scope } = write;
  const { fresh, born, existing } = await sortOut(write, "records", "record_revisions", revisions);
  const rows = born.map((group) => ({ ...group[0].of, ...recordHead(leavesOf(group)), scope_key: scope.id }));
  const ids = await insertRows(db, "records", rows);
  const heads: RecordRow[] = rows.map((row) => ({ ...row, id: ids.get(row.uuid) as number }));
  for (const row of existing) ids.set(row.uuid, row.id);
  const owned = fresh.map(({ of, ...revision }) => ({ ...revision, record_row: ids.get(of.uuid) as number }));
  await insertRows(db, "record_revisions", owned);
  for (const { id } of existing) {
    heads.push(await updateRecordHead(db, id, recordHead(await storedLeaves(write, "record_revisions", id))));
  }
  await write.log(
    fresh.flatMap(({ of, uuid: revision_uuid }): Change[] =>
      isLocalRecord(of) ? [] : [{ entity: entityOf(of), uuid: of.uuid, op: "put", revision_uuid }],
    ),
  );
  return { added: fresh.length, heads };
}
