// The memory tools' way to a ledger in this process.
import type { ToolMemory } from "../client/tools.js";
import { showItem } from "../memory/describe.js";
import type { Ledger } from "../memory/ledger.js";
import { type NewMemory, saveMemory } from "../memory/memories.js";
import type { Id } from "../model/fields.js";
import { frame } from "../text/frame.js";
import type { Searcher } from "./types.js";

export type LocalToolMemory = ToolMemory<NewMemory> & { ledger: Ledger };

/** With a `directory`, the code that a memory cites is checked against it. */
export function localToolMemory(
  ledger: Ledger,
  searcher: Searcher,
  { directory, ...settings }: Pick<ToolMemory, "scopeId" | "page" | "namesSimilarScopes"> & { directory?: string },
): LocalToolMemory {
  const where = { scope_id: settings.scopeId, directory };
  return {
    ...settings,
    ledger,
    search: (query) => searcher.search(ledger, { ...query, ...where }),
    context: (query) => searcher.context(ledger, { query, ...where }),
    save: (note) => saveMemory(ledger, settings.scopeId, { ...note, origin: "ai" }),
  };
}

export async function runRead({ id }: { id: Id }, { ledger, scopeId }: LocalToolMemory): Promise<string> {
  return frame((await showItem(ledger, id, scopeId)).text);
}
