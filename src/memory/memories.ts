import { isDeepStrictEqual } from "node:util";
import { label } from "../model/fields.js";
import {
  BLANK_STATE,
  type Memory,
  type MemoryFields,
  type MemoryState,
  memoryFieldsSchema,
  type Revision,
  type SavedMemory,
} from "../model/memory.js";
import {
  activeMemoriesWith,
  type MemoryFilter,
  type MemoryRow,
  memoriesIn,
  recallableAmong,
} from "../store/memories.js";
import { revisionsOf } from "../store/revisions.js";
import { idsOf, inBatches } from "../store/rows.js";
import { sourcesBySourceId } from "../store/sources.js";
import { CortexError } from "../system/errors.js";
import { validate } from "../system/validate.js";
import { writtenBy } from "./authors.js";
import { setHidden } from "./hiding.js";
import { locateMemory, refuseHidden, type Target } from "./ids.js";
import { MEMORIES } from "./kinds/memory.js";
import type { Ledger, ScopeWrite } from "./ledger.js";
import { fingerprintOf, hasSameWords, isCaptured, stateOf, toMemory } from "./memory.js";
import { changeRow, put, type RevisionReason } from "./revisions.js";
import { scopesFor } from "./scopes.js";

export interface NewMemory extends MemoryFields {
  session_id?: string;
}

const newMemorySchema = memoryFieldsSchema.extend({ session_id: label().optional() });
const patchSchema = memoryFieldsSchema.partial();

function patched<State extends object>(state: State, patch: Partial<MemoryState>): State & MemoryState {
  const given = Object.entries(patch).filter(([, value]) => value !== undefined);
  return { ...state, ...Object.fromEntries(given) } as State & MemoryState;
}

async function checkEvidence(write: ScopeWrite, sourceIds: readonly string[] = []): Promise<void> {
  if (sourceIds.length === 0) return;
  const found = new Set((await sourcesBySourceId(write.db, write.scope.id, sourceIds)).map((row) => row.source_id));
  const missing = sourceIds.find((id) => !found.has(id));
  if (missing !== undefined) throw new CortexError("validation", `evidence: this scope has no source "${missing}"`);
}

const revise = (write: ScopeWrite, row: MemoryRow, patch: Partial<MemoryState>, reason: RevisionReason) =>
  put(write, MEMORIES, row, { state: patched(stateOf(row), patch), reason });

/**
 * The memory that a save would repeat or revise. A superseded one is neither: it is hidden from recall, so the save
 * has to make a new one.
 */
async function findTwin({ db, scope }: ScopeWrite, state: MemoryState): Promise<MemoryRow | undefined> {
  // A passive capture records that something happened, and it may happen twice.
  if (!state.topic_key && state.type === "passive") return undefined;
  const [column, value] = state.topic_key
    ? (["topic_key", state.topic_key] as const)
    : (["fingerprint", fingerprintOf(state)] as const);
  const match = { column, value, personal: Number(state.personal) };
  return (await activeMemoriesWith(db, scope.id, match, { superseded: false }))[0];
}

/** `saveMemory` inside a write that is already open. */
export async function saveMemoryIn(write: ScopeWrite, input: NewMemory): Promise<SavedMemory> {
  const { session_id, ...fields } = validate(newMemorySchema, input);
  return saveCheckedMemory(write, fields, session_id);
}

/** Saves text that is already redacted and may be past the limits on input, such as that of a stored candidate. */
export async function saveCheckedMemory(
  write: ScopeWrite,
  fields: Pick<MemoryState, "title" | "content"> & Partial<MemoryState>,
  session_id?: string,
): Promise<SavedMemory> {
  await checkEvidence(write, fields.evidence);
  const state = patched(BLANK_STATE, fields);
  if (write.store.tenant === "") state.personal ||= isCaptured(state);
  else if (state.personal)
    throw new CortexError(
      "validation",
      "a team server takes no personal memory, since others could read it; save it on your own machine",
    );
  const twin = await findTwin(write, state);
  const saved = (row: MemoryRow, status: SavedMemory["status"]): SavedMemory => ({
    ...toMemory(write.store, write.scope.scope_id, row),
    status,
  });
  if (!twin) return saved(await put(write, MEMORIES, { session_id }, { state }), "created");
  const { title, content, tags, citations, evidence } = fields;
  // Twins may differ in letter case, which matters in a name or a path: the new wording corrects the old.
  const wording = hasSameWords(twin, state) ? {} : { title, content };
  const row = state.topic_key
    ? await revise(write, twin, { ...fields, personal: state.personal }, "topic_key_upsert")
    : await revise(write, twin, { ...wording, tags, citations, evidence }, "update");
  return saved(row, row === twin ? "duplicate" : "updated");
}

/** Creates a memory, revises the one with the same topic key, or returns the one that already says this. */
export function saveMemory(ledger: Ledger, scopeId: string, input: NewMemory): Promise<SavedMemory> {
  return ledger.write(scopeId, (write) => saveMemoryIn(write, input));
}

function refuseRetired(target: Target, row: MemoryRow): void {
  if (row.retired_at) throw new CortexError("not_found", `memory ${target.id} not found: it is retired`);
}

/** Changes the given fields. With `expectedRevision`, a stale caller gets a conflict that carries the current memory. */
export async function updateMemory(
  ledger: Ledger,
  target: Target,
  input: Partial<MemoryFields>,
  expectedRevision?: number,
): Promise<Memory> {
  if (Object.values(input).every((value) => value === undefined)) {
    throw new CortexError("invalid_request", "give at least one field to change");
  }
  return changeRow(MEMORIES, ledger, target, { expected: expectedRevision }, async (write, row) => {
    refuseHidden("memory", target, row);
    refuseRetired(target, row);
    // A caller may send back what it read, and redaction may have made that longer than the limits on input.
    const stored: Record<string, unknown> = stateOf(row);
    const changes = Object.entries(input).filter(([name, value]) => !isDeepStrictEqual(value, stored[name]));
    const patch = validate(patchSchema, Object.fromEntries(changes));
    await checkEvidence(write, patch.evidence);
    return revise(write, row, patch, "update");
  });
}

/** Takes a memory out of recall and keeps its history. */
export function retireMemory(ledger: Ledger, target: Target, expectedRevision?: number): Promise<Memory> {
  return changeRow(MEMORIES, ledger, target, { expected: expectedRevision }, (write, row) => {
    refuseRetired(target, row);
    return retireMemoryIn(write, row);
  });
}

export function restoreMemory(ledger: Ledger, target: Target, expectedRevision?: number): Promise<Memory> {
  return changeRow(MEMORIES, ledger, target, { expected: expectedRevision }, async (write, row) => {
    if (row.hidden_at) await setHidden(write, [{ table: "memories", row }], null);
    return revise(write, row, { retired: false }, "restore");
  });
}

export function getMemory(ledger: Ledger, target: Target, { retired = false } = {}): Promise<Memory> {
  return ledger.store.read(async (db) => {
    const { row, scope } = await locateMemory(ledger, db, target);
    refuseHidden("memory", target, row);
    if (!retired) refuseRetired(target, row);
    return toMemory(ledger.store, scope.scope_id, row);
  });
}

/** Newest first, from one scope or from all that the caller may read. */
export function listMemories(
  ledger: Ledger,
  scopeId: string | undefined,
  filter: MemoryFilter,
): Promise<(Memory & { superseded?: true })[]> {
  return ledger.store.read(async (db) => {
    const names = new Map((await scopesFor(ledger, db, scopeId)).map((scope) => [scope.id, scope.scope_id]));
    const rows = await memoriesIn(db, [...names.keys()], filter);
    const doubtful = (filter.state ?? "active") === "active" ? idsOf(rows) : [];
    const superseded = new Set(doubtful);
    for (const { id } of await inBatches(doubtful, (batch) => recallableAmong(db, batch))) superseded.delete(id);
    return rows.map((row) => ({
      ...toMemory(ledger.store, names.get(row.scope_key) as string, row),
      ...(superseded.has(row.id) && { superseded: true as const }),
    }));
  });
}

/** A memory among its neighbours in time, oldest first. */
export function memoryTimeline(ledger: Ledger, target: Target, before: number, after: number): Promise<Memory[]> {
  return ledger.store.read(async (db) => {
    const { row, scope } = await locateMemory(ledger, db, target);
    refuseHidden("memory", target, row);
    const earlier = await memoriesIn(db, [scope.id], { before: row, limit: before });
    const later = await memoriesIn(db, [scope.id], { after: row, limit: after });
    return [...earlier.reverse(), row, ...later].map((each) => toMemory(ledger.store, scope.scope_id, each));
  });
}

/** Newest first. */
export function memoryHistory(ledger: Ledger, target: Target, limit = 100): Promise<Revision[]> {
  return ledger.store.read(async (db) => {
    const { row } = await locateMemory(ledger, db, target);
    refuseHidden("memory", target, row);
    const revisions = await revisionsOf(db, "memories", row.id, limit);
    return revisions.map(({ uuid, revision, parent_uuid, created_at, reason, state, written_by }) => ({
      ...{ uuid, revision, parent_uuid, created_at, reason },
      ...writtenBy({ written_by }),
      ...JSON.parse(state),
    }));
  });
}

/** For a caller that holds the row inside a write. */
export const retireMemoryIn = (write: ScopeWrite, row: MemoryRow, reason: RevisionReason = "retire") =>
  revise(write, row, { retired: true }, reason);
