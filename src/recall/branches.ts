// What was said or done on a branch that the caller's checkout does not contain.
import { setTimeout as sleep } from "node:timers/promises";
import type { Ledger } from "../memory/ledger.js";
import type { Recallable } from "../memory/projection.js";
import { type Checkout, findCheckout } from "../scope/checkout.js";
import { readHead } from "../scope/git.js";
import { containsWork, TRUNK } from "../scope/merged.js";
import { latestSources, type SourceRow, sourcesBySourceId } from "../store/sources.js";
import type { Store } from "../store/store.js";

/** A commit that git does not have is a teammate's if it is this recent, and else long since squashed and pruned. */
const UNFETCHED_MS = 30 * 24 * 3600_000;

/** The source that tells where an item was said. A preference is the person's, whatever was checked out. */
async function originOf(store: Store, { kind, row }: Recallable): Promise<SourceRow | undefined> {
  if (kind === "source") return row;
  const latest: string | undefined = JSON.parse(row.evidence).at(-1);
  if (!latest || row.type === "preference") return undefined;
  return (await store.read((db) => sourcesBySourceId(db, row.scope_key, [latest])))[0];
}

/** The branch of each such item. One that git has not cleared within `patienceMs` counts as not merged this time. */
export async function unmergedBranches(
  store: Store,
  items: readonly Recallable[],
  directory: string | undefined,
  patienceMs: number,
): Promise<Map<Recallable, string>> {
  const unmerged = new Map<Recallable, string>();
  // The team server has no working tree, and must not read its own disk for a caller.
  if (items.length === 0 || directory === undefined || store.ids === "uuid") return unmerged;
  const checkout = findCheckout(directory);
  const head = readHead(checkout);
  if (!head.commit) return unmerged;
  const checks: Promise<unknown>[] = [];
  for (const item of items) {
    const origin = await originOf(store, item);
    if (!origin?.branch || origin.branch === head.branch) continue;
    const { branch, commit_id, occurred_at } = origin;
    const unfetched = commit_id !== null && Date.now() - Date.parse(occurred_at) < UNFETCHED_MS;
    unmerged.set(item, branch);
    const check = containsWork(checkout, head, { branch, commit: commit_id ?? undefined });
    checks.push(check.then((contained = !unfetched) => contained && unmerged.delete(item)));
  }
  if (checks.length > 0) await Promise.race([Promise.all(checks), sleep(patienceMs, undefined, { ref: false })]);
  return new Map(unmerged);
}

/** On a topic branch, its latest prompt. A memory that cites it is known to be from that branch. */
export async function branchEvidence(
  ledger: Ledger,
  scopeId: string,
  checkout: Checkout,
): Promise<string[] | undefined> {
  const { branch } = readHead(checkout);
  if (!branch || TRUNK.test(branch)) return undefined;
  const latest = await ledger.read(scopeId, async (db, scope) =>
    scope ? latestSources(db, scope.id, { limit: 20 }) : [],
  );
  const prompt = latest.find((row) => row.author === "user" && row.branch === branch);
  return prompt && [prompt.source_id];
}
