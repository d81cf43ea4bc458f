import { compileFilter } from "../memory/items/filter.js";
import { itemsUnder, type StoredItem } from "../memory/items/items.js";
import type { Ledger } from "../memory/ledger.js";
import { publicId } from "../store/store.js";
import type { Searcher } from "./types.js";

export interface ItemSearch {
  scope_id: string;
  namespace_prefix: string[];
  query?: string;
  filter?: Record<string, unknown>;
  limit: number;
  offset: number;
}

/** The items that pass the filter: with a query those that match it, best first, and else all, newest first. */
export async function searchItems(
  ledger: Ledger,
  searcher: Searcher,
  { scope_id, namespace_prefix, query, filter = {}, limit, offset }: ItemSearch,
): Promise<(StoredItem & { score?: number })[]> {
  const passes = compileFilter(filter);
  const all = await itemsUnder(ledger, scope_id, namespace_prefix);
  const wanted = all.filter(({ item }) => passes(JSON.parse(item.value_json)));
  if (!query?.trim()) return wanted.slice(offset, offset + limit).map(({ item }) => item);

  const items = new Map(wanted.map(({ item, row }) => [publicId(ledger.store, row), item]));
  const among = new Set(wanted.flatMap(({ row }) => row.entry ?? []));
  const { hits } = await searcher.search(ledger, { scope_id, query, kind: "memory", among, limit: offset + limit });
  return hits.slice(offset, offset + limit).flatMap(({ id, score }) => {
    const item = items.get(id);
    return item ? { ...item, score } : [];
  });
}
