// The memories that are still recalled but may no longer be true. It is worked out on reading, as recall does.
import type { Ledger } from "../memory/ledger.js";
import type { Doubt } from "../model/attention.js";
import type { Citation } from "../model/citation.js";
import { contradictionsIn } from "../store/links.js";
import { type MemoryRow, memoriesIn, recallableAmong } from "../store/memories.js";
import { publicId } from "../store/store.js";
import { freshnessOf } from "./freshness.js";
import { laterStatements } from "./reversals/later.js";

/** Each check looks at this many of the newest memories or links that it could concern. */
const MAX_CHECKED = 1000;

export async function doubtfulMemories(ledger: Ledger, scopeId: string, directory?: string): Promise<Doubt[]> {
  const stored = await ledger.read(scopeId, async (db, scope) => {
    if (!scope) return undefined;
    const filter = { state: "recallable", limit: MAX_CHECKED } as const;
    const links = await contradictionsIn(db, scope.id, MAX_CHECKED);
    const linked = await recallableAmong(
      db,
      links.flatMap(({ from_row, to_row }) => [from_row, to_row]),
    );
    return {
      newest: await memoriesIn(db, [scope.id], filter),
      citing: await memoriesIn(db, [scope.id], { ...filter, citing: true }),
      links,
      linked: new Map(linked.map((row) => [row.id, row])),
    };
  });
  if (!stored) return [];
  const doubts: Doubt[] = [];
  const add = (row: MemoryRow, why: Doubt["why"], detail: string): void =>
    void doubts.push({ id: publicId(ledger.store, row), title: row.title, why, detail });

  const states = await freshnessOf(ledger.store, stored.citing, directory);
  for (const row of stored.citing) {
    const state = states.get(row.id) ?? "fresh";
    const paths = new Set((JSON.parse(row.citations) as Citation[]).map(({ path }) => path));
    if (state !== "fresh") add(row, state, [...paths].join(", "));
  }
  for (const { from_row, to_row } of stored.links) {
    const [from, to] = [stored.linked.get(from_row), stored.linked.get(to_row)];
    if (from && to) add(to, "contradicted", from.title);
  }
  const items = stored.newest.map((row) => ({ kind: "memory" as const, row }));
  for (const [item, later] of await laterStatements(ledger, scopeId, items)) {
    if (item.kind === "memory") add(item.row, "reversed", later?.at(-1)?.content ?? "");
  }
  return doubts;
}
