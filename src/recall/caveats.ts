// Why an item may not hold here and now: the user has since said otherwise, or it is from another branch.
import type { Ledger } from "../memory/ledger.js";
import type { Recallable } from "../memory/projection.js";
import { unmergedBranches } from "./branches.js";
import { laterStatements } from "./reversals/later.js";
import type { Hit } from "./types.js";

export type Caveats = Pick<Hit, "later" | "unmerged_branch">;

/** How long a prompt waits for git. */
export const PROMPT_GIT_MS = 500;

export async function caveatsOf(
  ledger: Ledger,
  { scope_id, directory }: { scope_id: string; directory?: string },
  items: readonly Recallable[],
  patienceMs = PROMPT_GIT_MS,
  reports: readonly Recallable[] = [],
): Promise<(item: Recallable) => Caveats> {
  const later = await laterStatements(ledger, scope_id, items, reports);
  const branches = await unmergedBranches(ledger.store, items, directory, patienceMs);
  return (item) => ({
    ...(later.has(item) && { later: later.get(item) }),
    ...(branches.has(item) && { unmerged_branch: branches.get(item) }),
  });
}
