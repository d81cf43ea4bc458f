import type { SessionState, Slot } from "../../pipeline/hook.js";
import type { Hit } from "../../recall/types.js";

type Item = Pick<Hit, "kind" | "id">;

/** What any hook has put into this agent's context since its last compaction, in the form of a request's `exclude`. */
export const GIVEN: Slot<Item[]> = { name: "memory.given", initial: [] };
const MAX_GIVEN = 1000;

export function wasGiven(state: SessionState, { kind, id }: Item): boolean {
  return state.get(GIVEN).some((item) => item.id === id && item.kind === kind);
}

export function markGiven(state: SessionState, items: readonly Item[]): void {
  if (items.length === 0) return;
  state.set(GIVEN, [...state.get(GIVEN), ...items.map(({ kind, id }) => ({ kind, id }))].slice(-MAX_GIVEN));
}
