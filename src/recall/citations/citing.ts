import type { Ledger } from "../../memory/ledger.js";
import { toMemory } from "../../memory/memory.js";
import type { Citation } from "../../model/citation.js";
import type { Memory } from "../../model/memory.js";
import { memoriesCiting, recentlyCitedPaths } from "../../store/citations.js";
import { isDestination } from "./check.js";
import { pathWithin, stateOf } from "./files.js";

const MAX_MEMORIES_OF_FILE = 25;
/** Renames are looked for among this many of the scope's newest citations, and for this many files. */
const MAX_RECENT_CITATIONS = 500;
const MAX_VANISHED_FILES = 20;

function memoriesOf(ledger: Ledger, scopeId: string, paths: readonly string[]): Promise<Memory[]> {
  return ledger.read(scopeId, async (db, scope) => {
    if (!scope) return [];
    const found = new Map<number, Memory>();
    for (const path of paths) {
      for (const row of await memoriesCiting(db, scope.id, path, MAX_MEMORIES_OF_FILE)) {
        found.set(row.id, toMemory(ledger.store, scope.scope_id, row));
      }
    }
    return [...found.values()];
  });
}

/** Recent citations of files that are no longer there. Costs a `stat` for each cited file, so keep the answer. */
export async function orphanedCitations(ledger: Ledger, scopeId: string, root: string): Promise<Citation[]> {
  const cited = await ledger.read(scopeId, async (db, scope) =>
    scope ? recentlyCitedPaths(db, scope.id, MAX_RECENT_CITATIONS) : [],
  );
  const vanished = cited
    .filter((path) => pathWithin(root, path) !== undefined && !stateOf(root, path))
    .slice(0, MAX_VANISHED_FILES);
  const memories = vanished.length > 0 ? await memoriesOf(ledger, scopeId, vanished) : [];
  return memories.flatMap(({ citations }) => citations.filter(({ path }) => vanished.includes(path)));
}

export interface CitingMemory {
  memory: Memory;
  /** Those of its citations that lead to the file. */
  citations: Citation[];
}

/** The memories that cite the file at `path`, or whose code is among `orphans` and is now in that file. */
export async function memoriesCitingFile(
  ledger: Ledger,
  scopeId: string,
  { root, path }: { root: string; path: string },
  orphans: readonly Citation[],
): Promise<CitingMemory[]> {
  const moved = orphans.length > 0 ? orphans.filter(isDestination(root, path)) : [];
  const leadsHere = (citation: Citation): boolean =>
    citation.path === path || moved.some(({ anchor }) => anchor === citation.anchor);
  const memories = await memoriesOf(ledger, scopeId, [...new Set([path, ...moved.map((each) => each.path)])]);
  return memories
    .map((memory) => ({ memory, citations: memory.citations.filter(leadsHere) }))
    .filter(({ citations }) => citations.length > 0);
}
