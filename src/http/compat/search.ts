import { z } from "zod";
import { getMemory, listMemories } from "../../memory/memories.js";
import { scopeIdsFor } from "../../memory/scopes.js";
import type { Memory } from "../../model/memory.js";
import { isPersonal, observationSchema, toObservation } from "../../model/wire.js";
import type { Hit, SearchRequest } from "../../recall/types.js";
import type { Cortex } from "../../runtime/cortex.js";
import { CortexError } from "../../system/errors.js";
import { countParameter, optionalScope, type Route, route } from "../route.js";
import { explainIfEmpty, filterFields } from "./observations.js";

type Filter = Pick<SearchRequest, "query" | "type" | "personal"> & { limit: number };

async function searchMemories(
  { ledger, searcher }: Cortex,
  scopeId: string | undefined,
  filter: Filter,
): Promise<(Memory & { rank: number })[]> {
  if (filter.query === "*") {
    const types = filter.type ? [filter.type] : undefined;
    const recent = await listMemories(ledger, scopeId, { ...filter, types, state: "recallable" });
    return recent.map((memory) => ({ ...memory, rank: 0 }));
  }
  const hits: Hit[] = [];
  for (const scope_id of await scopeIdsFor(ledger, scopeId)) {
    hits.push(...(await searcher.search(ledger, { ...filter, scope_id, kind: "memory" })).hits);
  }
  const best = hits.sort((a, b) => b.score - a.score).slice(0, filter.limit);
  return Promise.all(
    best.map(async ({ id, score }) => ({ ...(await getMemory(ledger, { id }, { retired: true })), rank: score })),
  );
}

function searchRoute(path: string, defaultLimit: number, maxLimit: number): Route {
  return route({
    method: "GET",
    path,
    summary: "Search memories, in one scope or in all; `q=*` gives the most recent",
    openWithNoAuth: true,
    query: z.object({ ...filterFields, q: z.string().optional(), limit: countParameter(defaultLimit, maxLimit) }),
    response: z.array(observationSchema.extend({ rank: z.number() })),
    async handle({ cortex, query: { q, limit, type, ...rest }, http }) {
      if (!q) throw new CortexError("invalid_request", "query parameter 'q' is required");
      const scopeId = optionalScope(rest);
      const filter = { query: q.trim(), limit, type: type || undefined, personal: isPersonal(rest) };
      return explainIfEmpty(http, cortex, scopeId, (await searchMemories(cortex, scopeId, filter)).map(toObservation));
    },
  });
}

export const searchRoutes: Route[] = [searchRoute("/api/search", 20, 100), searchRoute("/api/search/hybrid", 10, 50)];
