import type { Ledger } from "../memory/ledger.js";
import { hiddenMemories } from "../store/memories.js";
import { publicId } from "../store/store.js";
import { rounded, toHit } from "./hit.js";
import { searchText } from "./index/segment.js";
import type { Packed } from "./pack.js";
import type { Found } from "./retrieve.js";
import type { Query } from "./text/query.js";
import type { Reading } from "./text/reading.js";
import { eachTerm } from "./text/terms.js";
import type { Explanation, LeftOut } from "./types.js";

const MAX_LEFT_OUT = 5;
const MAX_HIDDEN_READ = 500;

export function explanationOf(query: Query, found: Found, { strength }: Reading, packed: Packed): Explanation {
  const matched = query.words.flatMap(({ text, stop }, index) =>
    stop || !strength[index] ? [] : strength[index] === 1 ? text : `~${text}`,
  );
  return {
    matched: [...new Set(matched)],
    signals: Object.fromEntries(Object.entries(found.signals).map(([name, value]) => [name, rounded(value)])),
    context: packed.reasons.get(found) ?? "included",
  };
}

/** What came next after the limit, and the memories that hold most of the query's words but are not searched. */
export async function leftOut(
  ledger: Ledger,
  scopeId: string,
  query: Query,
  next: readonly Found[],
): Promise<LeftOut[]> {
  const below = next.slice(0, MAX_LEFT_OUT).map((each) => {
    const { kind, id, title, score } = toHit(ledger.store, each);
    return { kind, id, title, reason: `below the limit, with a score of ${score}` };
  });
  const wanted = query.words.filter(({ stop }) => !stop);
  const rows = await ledger.read(scopeId, async (db, scope) =>
    scope ? hiddenMemories(db, scope.id, MAX_HIDDEN_READ) : [],
  );
  const matching = rows.filter((row) => {
    const terms = new Set<number>();
    eachTerm(searchText({ kind: "memory", row }), (term) => terms.add(term));
    return wanted.filter(({ term }) => terms.has(term)).length >= Math.max(1, wanted.length / 2);
  });
  const hidden = matching.slice(0, MAX_LEFT_OUT).map((row) => ({
    kind: "memory" as const,
    id: publicId(ledger.store, row),
    title: row.title,
    reason: row.retired_at ? "retired" : "superseded by a newer memory",
  }));
  return [...hidden, ...below];
}
