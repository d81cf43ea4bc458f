// Changes whom a memory is for.
import type { Audience } from "../model/curating.js";
import type { Memory } from "../model/memory.js";
import { USER_SCOPE } from "../scope/id.js";
import { memoryById } from "../store/memories.js";
import { CortexError } from "../system/errors.js";
import { refuseHidden, type Target, writeRow } from "./ids.js";
import { EXPERIENCE_TOPIC, MEMORIES } from "./kinds/memory.js";
import type { Ledger } from "./ledger.js";
import { retireMemoryIn, saveCheckedMemory } from "./memories.js";
import { stateOf, toMemory } from "./memory.js";
import { checkRevision, put } from "./revisions.js";

interface Move {
  to: Audience;
  /** The project that a global memory goes to. */
  scope_id?: string;
  expected_revision?: number;
}

/**
 * A row never changes its scope. So to or from the user's own scope, the memory is saved there and retired here, where
 * it keeps its revisions, links, topic, citations and evidence. Returns it as it is in its new place.
 */
export function moveMemory(ledger: Ledger, target: Target, { to, scope_id, expected_revision }: Move): Promise<Memory> {
  return writeRow(ledger, "memory", target, memoryById, async (write, row) => {
    refuseHidden("memory", target, row);
    checkRevision(MEMORIES, write, row, expected_revision);
    if (row.retired_at) throw new CortexError("validation", "a retired memory cannot be moved; restore it first");
    if (row.topic_key.startsWith(EXPERIENCE_TOPIC))
      throw new CortexError("validation", "this is an approved experience, which stays with its candidate");
    const state = { ...stateOf(row), personal: to !== "team" };
    const from = write.scope.scope_id;
    if ((to === "global") === (from === USER_SCOPE))
      return toMemory(write.store, from, await put(write, MEMORIES, row, { state, reason: "update" }));

    if (to !== "global" && (scope_id ?? USER_SCOPE) === USER_SCOPE)
      throw new CortexError("validation", "name the project's scope that this global memory goes to");
    const there = await ledger.enter(write.db, to === "global" ? USER_SCOPE : (scope_id as string), "write");
    await retireMemoryIn(write, row);
    const { status: _status, ...moved } = await saveCheckedMemory(there, {
      ...state,
      topic_key: "",
      citations: [],
      evidence: [],
    });
    return moved;
  });
}
