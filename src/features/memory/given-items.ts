import { receiptFor, saidOrWaiting } from "../../pipeline/context-injector.js";
import type { Receipt } from "../../pipeline/effects.js";
import type { SessionState, Slot } from "../../pipeline/hook.js";
import type { Hit } from "../../recall/types.js";

type Given = Pick<Hit, "kind" | "id">;

/** The memories and sources that reached this agent since its last compaction. */
export const GIVEN: Slot<Given[]> = { name: "memory.given", initial: [] };

export const alreadyGiven = (state: SessionState): Given[] => saidOrWaiting(state, GIVEN);

export const giving = (items: readonly Given[]): Receipt =>
  receiptFor(
    GIVEN,
    items.map(({ kind, id }) => ({ kind, id })),
  );
