// The second half of a purge: its rows are gone, and their bytes must leave the files too.
import type { Scrubbed } from "../store/store.js";
import { isWipeDue } from "../store/wipes.js";
import { CortexError, messageOf } from "../system/errors.js";
import type { Ledger } from "./ledger.js";

/** Call after the commit of an `erase`. Its error says how far the purge got. */
export async function wipe({ store }: Ledger): Promise<Scrubbed> {
  try {
    return await store.scrub();
  } catch (error) {
    const known = error instanceof CortexError ? error : undefined;
    const cause = known?.code === "disk_full" ? "the disk is full" : messageOf(error).replace(/; try again$|\.$/, "");
    throw new CortexError(
      known?.code ?? "unavailable",
      `what was erased reaches no agent, but its bytes are still on disk: ${cause}. ` +
        "Cortex finishes the wipe by itself as soon as it can; repeat this command to be told when it has.",
      { ...known?.details, wipe_pending: true },
    );
  }
}

export const wipeIsDue = ({ store }: Pick<Ledger, "store">): Promise<boolean> => store.read(isWipeDue);

/** Finishes a wipe that was cut off, if there is one. */
export async function finishWipe({ store }: Pick<Ledger, "store">, patienceMs?: number): Promise<void> {
  if (await wipeIsDue({ store })) await store.scrub({ onlyDue: true, patienceMs });
}
