import type { Citation } from "../model/citation.js";
import { findCheckout } from "../scope/checkout.js";
import type { MemoryRow } from "../store/memories.js";
import type { Store } from "../store/store.js";
import type { Freshness } from "./types.js";

/** For each memory that cites code, its state in the working tree around `directory`. */
export async function freshnessOf(
  store: Store,
  memories: readonly MemoryRow[],
  directory: string | undefined,
): Promise<Map<number, Freshness>> {
  const citing = memories.filter((row) => row.citations !== "[]");
  // The team server has no working tree, and must not read its own disk for a caller.
  if (citing.length === 0 || directory === undefined || store.ids === "uuid") return new Map();
  const { checkCitations } = await import("./citations/check.js");
  const { root } = findCheckout(directory);
  const check = async ({ id, citations }: MemoryRow) =>
    [id, await checkCitations(root, JSON.parse(citations) as Citation[])] as const;
  return new Map(await Promise.all(citing.map(check)));
}
