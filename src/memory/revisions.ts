import { randomUUID } from "node:crypto";
import { sha256 } from "../scope/id.js";
import { changed } from "../store/changes.js";
import { indexCitations } from "../store/citations.js";
import { supersededBy } from "../store/links.js";
import { insertMemory, insertRevision, type MemoryRow, recallableAmong, updateMemoryHead } from "../store/memories.js";
import type { ScopeWrite } from "./ledger.js";
import type { MemoryState } from "./memory.js";

export type RevisionReason = "create" | "update" | "topic_key_upsert" | "retire" | "restore";

/** Equal for memories that differ only in letter case or spacing. */
export function fingerprintOf({ type, title, content }: Pick<MemoryState, "type" | "title" | "content">): string {
  const folded = [type, title, content].map((text) => text.trim().toLowerCase().replace(/\s+/g, " "));
  return sha256(folded.join("\n")).slice(0, 32);
}

type HeadColumns = Omit<MemoryRow, "id" | "uuid" | "scope_key" | "session_id" | "created_at">;

/** The columns of a head that follow from one revision. */
export function headColumns(
  { retired, ...state }: MemoryState,
  revision: { uuid: string; revision: number; created_at: string },
): HeadColumns {
  return {
    ...state,
    personal: Number(state.personal),
    tags: JSON.stringify(state.tags),
    citations: JSON.stringify(state.citations),
    evidence: JSON.stringify(state.evidence),
    fingerprint: fingerprintOf(state),
    revision: revision.revision,
    revision_uuid: revision.uuid,
    updated_at: revision.created_at,
    retired_at: retired ? revision.created_at : null,
  };
}

/** Brings the indexes in line with whether these memories can be recalled now. */
export async function reproject(write: ScopeWrite, memoryRows: readonly number[]): Promise<void> {
  if (memoryRows.length === 0) return;
  const { db, scope, projection } = write;
  await projection.remove(
    db,
    scope.id,
    memoryRows.map((rowId) => ({ kind: "memory", rowId })),
    { erase: false },
  );
  const rows = await recallableAmong(db, memoryRows);
  if (rows.length > 0)
    await projection.add(
      db,
      scope.id,
      rows.map((row) => ({ kind: "memory", row })),
    );
}

async function record(
  write: ScopeWrite,
  head: MemoryRow,
  state: MemoryState,
  reason: RevisionReason,
  parent?: MemoryRow,
): Promise<void> {
  await indexCitations(write.db, head, { isNew: !parent });
  await insertRevision(write.db, {
    uuid: head.revision_uuid,
    memory_row: head.id,
    revision: head.revision,
    parent_uuid: parent?.revision_uuid ?? null,
    reason,
    state: JSON.stringify(state),
    created_at: head.updated_at,
  });
  await write.log(changed("memory", "put", [head]));
}

/** Stores a new memory with its first revision. An importer passes the identity and time that it already has. */
export async function createHead(
  write: ScopeWrite,
  state: MemoryState,
  {
    uuid = randomUUID(),
    session_id = "",
    created_at = write.now,
  }: Partial<Pick<MemoryRow, "uuid" | "session_id" | "created_at">>,
): Promise<MemoryRow> {
  const columns = headColumns(state, { uuid: randomUUID(), revision: 1, created_at });
  const row = await insertMemory(write.db, { ...columns, uuid, session_id, created_at, scope_key: write.scope.id });
  await record(write, row, state, "create");
  if (!state.retired) await write.projection.add(write.db, write.scope.id, [{ kind: "memory", row }]);
  return row;
}

/** Adds a revision on top of `parent` and makes it the head. */
export async function advanceHead(
  write: ScopeWrite,
  parent: MemoryRow,
  state: MemoryState,
  reason: RevisionReason,
): Promise<MemoryRow> {
  const columns = headColumns(state, { uuid: randomUUID(), revision: parent.revision + 1, created_at: write.now });
  const row = await updateMemoryHead(write.db, parent.id, columns);
  await record(write, row, state, reason, parent);
  // Retiring a correction lets recall see what it corrected, and restoring it hides that again.
  const uncovered = state.retired === (parent.retired_at !== null) ? [] : await supersededBy(write.db, row.id);
  await reproject(write, [row.id, ...uncovered]);
  return row;
}
