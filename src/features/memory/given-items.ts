import { receiptFor, saidOrWaiting } from "../../pipeline/context-injector.js";
import type { Receipt } from "../../pipeline/effects.js";
import type { SessionState, Slot } from "../../pipeline/hook.js";
import type { Hit } from "../../recall/types.js";

type Given = Pick<Hit, "kind" | "id">;

/** The memories and sources that reached this agent since its last compaction. */
export const GIVEN: Slot<Given[]> = { name: "memory.given", initial: [] };

export const alreadyGiven = (state: SessionState): Given[] => saidOrWaiting(state, GIVEN);

/** `whole` need not be given again. `shown` is all that the text quotes, also what it cuts short. */
export const giving = (whole: readonly Given[], shown = whole): Receipt => ({
  ...receiptFor(
    GIVEN,
    whole.map(({ kind, id }) => ({ kind, id })),
  ),
  // An episode is cited by its first source.
  items: shown.map(({ kind, id }) => ({ kind: kind === "memory" ? kind : "source", id })),
});
