// Which sources are next: those past the cursor, or those of a window that was set aside.
import type { Source } from "../../model/source.js";
import { type ExtractionCall, extractionCallsWith, shortenSetAside } from "../../store/extraction.js";
import { sourcesAfter } from "../../store/sources.js";
import { CortexError } from "../../system/errors.js";
import type { Ledger, ScopeWrite } from "../ledger.js";
import { advanceCursor, readCursor, toSource } from "../sources.js";

const CURSOR = "extraction";
const MAX_WINDOW_SOURCES = 200;

export interface Queue {
  /** The first sources, which come after `position`. */
  read(): Promise<{ position: number; sources: Source[] }>;
  /** Fails if another reader was first. */
  advance(write: ScopeWrite, from: number, to: number): Promise<void>;
}

export const newSources = (ledger: Ledger, scopeId: string): Queue => ({
  read: () => readCursor(ledger, scopeId, CURSOR, MAX_WINDOW_SOURCES),
  advance: (write, from, to) => advanceCursor(write, CURSOR, from, to),
});

/** The window shrinks as it is read, and one with nothing left is no longer listed. */
export function setAsideSources(ledger: Ledger, scopeId: string, window: ExtractionCall): Queue {
  const { id, scope_key, to_position: end } = window;
  let position = window.from_position;
  const advance: Queue["advance"] = async ({ db }, from, to) => {
    if (!(await shortenSetAside(db, id, from, to))) throw new CortexError("conflict", "another extraction was first");
    position = to;
  };
  return {
    advance,
    async read() {
      const next = await ledger.read(scopeId, (db) =>
        sourcesAfter(db, scope_key, position, MAX_WINDOW_SOURCES, { actions: false }),
      );
      const sources = next.map((row) => toSource(ledger.store, row)).filter((source) => source.position <= end);
      // Its last sources were purged.
      if (sources.length === 0 && position < end) await ledger.write(scopeId, (write) => advance(write, position, end));
      return { position, sources };
    },
  };
}

export async function setAsideWindows(ledger: Ledger, scopeId: string): Promise<ExtractionCall[]> {
  const calls = await ledger.read(scopeId, async (db, scope) =>
    scope ? extractionCallsWith(db, scope.id, "set_aside") : [],
  );
  return calls.filter((call) => call.from_position < call.to_position);
}
