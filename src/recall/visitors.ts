// A repository finds the sessions that worked in it from a plain folder, and a search from that folder finds the
// repositories in turn. A prompt gets only those that its own session has entered, from the hook `visited-repositories`.
import { visitedBy, visitorsOf } from "../memory/visits.js";
import type { ContextResult, Searcher } from "./types.js";
import { best } from "./user-scope.js";

const FOUND = { known: true, similar: [] };

/** `searcher`, with those sessions. `maxBytes` gives the budget of a context whose request may name none. */
export function withVisitors(searcher: Searcher, maxBytes: (asked?: number) => number): Searcher {
  return {
    async search(ledger, request) {
      let found = await searcher.search(ledger, request);
      if (request.among) return found;
      const visited = (await visitedBy(ledger, request.scope_id)).map((scope_id) => ({
        scope_id,
        directory: undefined,
      }));
      for (const other of [...(await visitorsOf(ledger, request.scope_id)), ...visited]) {
        const { hits } = await searcher.search(ledger, { ...request, ...other });
        if (hits.length > 0) found = { ...found, scope: FOUND, hits: best([...found.hits, ...hits], request.limit) };
      }
      return found;
    },

    async context(ledger, request) {
      const theirs: ContextResult[] = [];
      let left = maxBytes(request.max_bytes);
      for (const { scope_id, sessions } of request.alone ? [] : await visitorsOf(ledger, request.scope_id)) {
        const found = await searcher.context(ledger, { ...request, scope_id, sessions, max_bytes: left >> 1 });
        if (!found.content) continue;
        theirs.push(found);
        left -= found.content_bytes + 1;
      }
      const own = await searcher.context(ledger, { ...request, max_bytes: left });
      if (theirs.length === 0) return own;
      const parts = [own, ...theirs];
      const content = parts.flatMap((part) => part.content || []).join("\n");
      const items = parts.flatMap((part) => part.items);
      return { status: "ready", content, content_bytes: Buffer.byteLength(content), items, scope: FOUND };
    },
  };
}
