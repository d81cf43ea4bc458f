import { randomUUID } from "node:crypto";
import type { MemoryState } from "../model/memory.js";
import { sha256 } from "../scope/id.js";
import { changed } from "../store/changes.js";
import { indexCitations } from "../store/citations.js";
import { linksAt, supersededBy } from "../store/links.js";
import { insertMemory, insertRevision, type MemoryRow, recallableAmong, updateMemoryHead } from "../store/memories.js";
import { rowsByUuid } from "../store/sync-rows.js";
import { requireAccess } from "./access.js";
import { follow, rivalsOf, weighMemory } from "./heads.js";
import type { ScopeWrite } from "./ledger.js";
import { stateOf } from "./memory.js";
import { makePersonal } from "./personal.js";

/** The last three come of sync: see `docs/sync.md`. */
export const REVISION_REASONS = [
  "create",
  "update",
  "topic_key_upsert",
  "retire",
  "restore",
  "settle",
  "fold",
  "withdraw",
] as const;
export type RevisionReason = (typeof REVISION_REASONS)[number];

type Wording = Pick<MemoryState, "topic_key" | "title" | "content">;

/** The memory of an approved experience carries a reviewer's word, so only a reviewer may make or reword it. */
export function needsReview(state: Wording, before?: Wording): boolean {
  if (!/^experience\/[0-9a-f-]{36}$/.test(state.topic_key)) return false;
  return state.topic_key !== before?.topic_key || state.title !== before.title || state.content !== before.content;
}

/** Equal for memories that differ only in letter case or spacing. */
export function fingerprintOf({ type, title, content }: Pick<MemoryState, "type" | "title" | "content">): string {
  const folded = [type, title, content].map((text) => text.trim().toLowerCase().replace(/\s+/g, " "));
  return sha256(folded.join("\n")).slice(0, 32);
}

type HeadColumns = Omit<MemoryRow, "id" | "uuid" | "scope_key" | "session_id" | "created_at" | "rivals" | "contested">;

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
  settles: string | null = null,
): Promise<void> {
  if (needsReview(state, parent)) requireAccess(write.access, write.scope.scope_id, "review");
  const { uuid, revision_uuid } = head;
  await indexCitations(write.db, head, { isNew: !parent });
  await insertRevision(write.db, {
    uuid: revision_uuid,
    memory_row: head.id,
    revision: head.revision,
    parent_uuid: parent?.revision_uuid ?? null,
    settles,
    reason,
    state: JSON.stringify(state),
    created_at: head.updated_at,
  });
  await write.log([{ entity: "memory", uuid, op: "put", revision_uuid, reach: state.personal ? "local" : null }]);
}

/** Stores a new memory with its first revision. An importer passes the identity and times that it already has. */
export async function createHead(
  write: ScopeWrite,
  state: MemoryState,
  {
    uuid = randomUUID(),
    session_id = "",
    created_at = write.now,
    updated_at = created_at,
  }: Partial<Pick<MemoryRow, "uuid" | "session_id" | "created_at" | "updated_at">>,
): Promise<MemoryRow> {
  const columns = headColumns(state, { uuid: randomUUID(), revision: 1, created_at: updated_at });
  const row = await insertMemory(write.db, { ...columns, uuid, session_id, created_at, scope_key: write.scope.id });
  await record(write, row, state, "create");
  if (!state.retired) await write.projection.add(write.db, write.scope.id, [{ kind: "memory", row }]);
  return row;
}

/** What has to be indexed again after a head has moved. */
export async function affectedBy(write: ScopeWrite, before: MemoryRow, after: MemoryRow): Promise<number[]> {
  // Retiring a correction lets recall see what it corrected, and restoring it hides that again.
  const flipped = (before.retired_at === null) !== (after.retired_at === null);
  return [after.id, ...(flipped ? await supersededBy(write.db, after.id) : [])];
}

/** Adds a revision on top of `head` and makes it the new one. */
export async function advanceHead(
  write: ScopeWrite,
  head: MemoryRow,
  state: MemoryState,
  reason: RevisionReason,
): Promise<MemoryRow> {
  const parent = state.personal && !head.personal ? await makePersonal(write, head) : head;
  const rivals = await rowsByUuid(write.db, "memory_revisions", rivalsOf(parent));
  const from = { revision: parent.revision, state: JSON.stringify(stateOf(parent)) };
  const { settles, ...place } = follow(
    from,
    rivals,
    { state: JSON.stringify(state) },
    weighMemory,
    reason === "settle",
  );
  const columns = headColumns(state, { uuid: randomUUID(), revision: place.revision, created_at: write.now });
  const row = await updateMemoryHead(write.db, parent.id, { ...columns, ...place });
  await record(write, row, state, reason, parent, settles);
  if (parent.personal && !state.personal) await write.log(changed("link", "put", await linksAt(write.db, row.id)));
  await reproject(write, await affectedBy(write, parent, row));
  return row;
}
