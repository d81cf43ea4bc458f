// Reading the user's own scope beside a project's.
import type { Ledger } from "../memory/ledger.js";
import { scopeIdsFor } from "../memory/scopes.js";
import { asUser } from "../memory/user-scope.js";
import { USER_SCOPE } from "../scope/id.js";
import type { Hit, Searcher, SearchRequest, SearchResult } from "./types.js";

const DEFAULT_HITS = 10;
/** The most that the user's own scope takes of a context. */
const CONTEXT_SHARE = 0.3;

const isUsed = (user: Ledger): Promise<boolean> => user.read(USER_SCOPE, async (_db, scope) => scope !== undefined);

export const best = <Found extends Hit>(hits: Found[], limit = DEFAULT_HITS): Found[] =>
  hits.sort((a, b) => b.score - a.score).slice(0, limit);

/**
 * `searcher`, with what the user's own scope adds. That scope is searched by `local`, in this process, because the
 * runtime's routes do not serve it. `maxBytes` is the budget of a context whose request names none.
 */
export function besideUserScope(searcher: Searcher, local: Searcher, maxBytes: number): Searcher {
  return {
    async search(ledger, request) {
      const user = asUser(ledger);
      if (request.scope_id === USER_SCOPE) return local.search(user, request);
      const found = await searcher.search(ledger, request);
      if (!(await isUsed(user))) return found;
      const own = await local.search(user, { ...request, scope_id: USER_SCOPE });
      return { ...found, hits: best([...found.hits, ...own.hits], request.limit) };
    },

    async context(ledger, request) {
      const user = asUser(ledger);
      if (request.scope_id === USER_SCOPE) return local.context(user, request);
      if (!(await isUsed(user))) return searcher.context(ledger, request);
      const budget = request.max_bytes ?? maxBytes;
      const share = Math.ceil(budget * CONTEXT_SHARE);
      const own = await local.context(user, { ...request, scope_id: USER_SCOPE, max_bytes: share });
      if (!own.content) return searcher.context(ledger, request);
      const found = await searcher.context(ledger, { ...request, max_bytes: budget - own.content_bytes - 1 });
      const content = [found.content, own.content].filter(Boolean).join("\n");
      const items = [...found.items, ...own.items];
      return { ...found, status: "ready", content, content_bytes: Buffer.byteLength(content), items };
    },
  };
}

/** For the person only. Each hit names its scope. */
export async function searchAllScopes(
  ledger: Ledger,
  searcher: Searcher,
  local: Searcher,
  request: Omit<SearchRequest, "scope_id" | "directory">,
): Promise<Pick<SearchResult, "mode"> & { hits: (Hit & { scope_id: string })[] }> {
  const hits: (Hit & { scope_id: string })[] = [];
  let mode: SearchResult["mode"] = "keyword";
  for (const scope_id of await scopeIdsFor(ledger)) {
    const found = await (scope_id === USER_SCOPE ? local : searcher).search(ledger, { ...request, scope_id });
    hits.push(...found.hits.map((hit) => ({ ...hit, scope_id })));
    if (found.mode === "hybrid") mode = found.mode;
  }
  return { hits: best(hits, request.limit), mode };
}
