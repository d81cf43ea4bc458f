import type { Ledger } from "../memory/ledger.js";
import { type MemoryRow, memoriesIn } from "../store/memories.js";
import { frame, frameBytes } from "../text/frame.js";
import { freshnessOf } from "./freshness.js";
import { entryOf, toHit } from "./hit.js";
import { fitted } from "./pack.js";
import type { Hit } from "./types.js";

/** The types of memory that apply to any task, the most binding first. */
const STANDING_TYPES = ["constraint", "decision", "preference"];
const HEADING = "This project's standing constraints and decisions";
const MAX_ENTRY_BYTES = 320;
const PER_TYPE = 16;

export interface Brief {
  /** Framed, or empty when the scope has nothing standing. */
  content: string;
  /** The memories that it holds in full. */
  whole: Hit[];
}

/** What a session should know before its first prompt, within `maxBytes`. */
export async function briefOf(ledger: Ledger, scopeId: string, maxBytes: number, directory?: string): Promise<Brief> {
  const rows = await ledger.read(scopeId, async (db, scope) => {
    const placed: { row: MemoryRow; place: number }[] = [];
    for (const [index, type] of STANDING_TYPES.entries()) {
      const newest = await memoriesIn(db, scope ? [scope.id] : [], {
        types: [type],
        state: "recallable",
        limit: PER_TYPE,
      });
      // The types take turns, so that many of one do not crowd out the others; constraints get the most.
      placed.push(...newest.map((row, age) => ({ row, place: (age + 1) * (index + 2) })));
    }
    return placed.sort((a, b) => a.place - b.place).map(({ row }) => row);
  });
  const states = await freshnessOf(ledger.store, rows, directory);
  const hits = rows.map((row) =>
    toHit(ledger.store, { item: { kind: "memory", row }, score: 0, freshness: states.get(row.id) }),
  );
  const doubtful = ({ freshness = "fresh" }: Hit): number => Number(freshness !== "fresh");

  const entries: string[] = [];
  const whole: Hit[] = [];
  let room = maxBytes - frameBytes(HEADING);
  for (const hit of hits.sort((a, b) => doubtful(a) - doubtful(b))) {
    const shown = fitted(hit, () => 0, Math.min(room, MAX_ENTRY_BYTES + Buffer.byteLength(hit.title ?? "")));
    if (!shown) continue;
    entries.push(entryOf(shown));
    room -= Buffer.byteLength(entryOf(shown)) + 1;
    if (shown === hit) whole.push(hit);
  }
  return { content: entries.length > 0 ? frame(entries.join("\n"), HEADING) : "", whole };
}
