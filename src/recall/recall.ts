import type { Paths } from "../config/paths.js";
import type { Config } from "../config/schema.js";
import type { Ledger } from "../memory/ledger.js";
import { readScopeStatus } from "../memory/scopes.js";
import type { ScopeStatus } from "../model/scope.js";
import { contradictionsAmong } from "../store/links.js";
import { countToEmbed } from "../store/search-vectors.js";
import type { Log } from "../system/log.js";
import { caveatsOf } from "./caveats.js";
import { preferCorrections } from "./corrections.js";
import { toldBy } from "./episodes/card.js";
import { recentWork } from "./episodes/recent.js";
import { explanationOf, leftOut } from "./explain.js";
import { freshnessOf } from "./freshness.js";
import { toHit, withPassage } from "./hit.js";
import { keywordProjection } from "./index/projection.js";
import { MAX_CONTEXT_BYTES, pack } from "./pack.js";
import { addSignal, byScore } from "./rank.js";
import { type Found, type Retrieval, retrieve, type Wanted } from "./retrieve.js";
import { Semantics } from "./semantic/semantics.js";
import { parseQuery } from "./text/query.js";
import type { Hit, Recall, Searcher, SearchRequest } from "./types.js";
import { withVisitors } from "./visitors.js";

const DEFAULT_LIMIT = 10;
const MAX_LIMIT = 100;
/** How long a search waits for the model, and how long a prompt does. */
const SEARCH_PATIENCE_MS = 5000;
const PROMPT_PATIENCE_MS = 250;
/** A prompt loads no more vectors than this; the next one goes on. */
const PROMPT_MAX_LOAD = 20_000;
/** A context has room for about one item in this many bytes. */
const BYTES_PER_ITEM = 140;
/** The share of its score that an item loses when the code that it cites has changed or gone, or its branch is not merged. */
const DOUBT = { fresh: 0, stale: 0.35, missing: 0.5, unmerged: 0.4 };

const NOTHING: Retrieval = {
  found: [],
  isWork: false,
  episodes: [],
  read: () => {
    throw new Error("nothing was found to read");
  },
};

const memoriesAmong = (found: readonly Found[]) =>
  found.flatMap(({ item }) => (item.kind === "memory" ? item.row : []));

async function find(ledger: Ledger, { scope_id, directory }: SearchRequest, wanted: Wanted): Promise<Retrieval> {
  const retrieval = await ledger.hold(scope_id, (held) =>
    ledger.read(scope_id, async (db, scope) => {
      if (!scope) return NOTHING;
      const retrieved = await retrieve({ store: ledger.store, db, held, scopeKey: scope.id }, wanted);
      const memories = memoriesAmong(retrieved.found).map(({ id }) => id);
      preferCorrections(retrieved.found, memories.length > 1 ? await contradictionsAmong(db, memories) : []);
      return retrieved;
    }),
  );
  const { found } = retrieval;
  const states = await freshnessOf(ledger.store, memoriesAmong(found), directory);
  const items = found.map(({ item }) => item);
  // Only a prompt limits what it loads, and only a prompt cannot wait.
  const patience = Number.isFinite(wanted.maxLoad) ? undefined : SEARCH_PATIENCE_MS;
  const reports = new Map(retrieval.episodes.flatMap((offer) => toldBy(offer.episode).map((told) => [told, offer])));
  const caveats = await caveatsOf(ledger, { scope_id, directory }, items, patience, [...reports.keys()]);
  for (const [told, offer] of reports) offer.later = caveats(told).later;
  for (const each of found) {
    each.caveats = caveats(each.item);
    if (each.caveats.unmerged_branch) addSignal(each, "unmerged", -DOUBT.unmerged * each.score);
    each.freshness = each.item.kind === "memory" ? states.get(each.item.row.id) : undefined;
    if (each.freshness) addSignal(each, each.freshness, -DOUBT[each.freshness] * each.score);
  }
  found.sort(byScore);
  const isAside = ({ found }: { found: Found }): number => Number(!!found.caveats?.unmerged_branch);
  retrieval.episodes.sort((a, b) => isAside(a) - isAside(b));
  return retrieval;
}

function statusOf(ledger: Ledger, scopeId: string, { found }: Retrieval): Promise<ScopeStatus> | ScopeStatus {
  return found.length > 0 ? { known: true, similar: [] } : readScopeStatus(ledger, scopeId);
}

export function createRecall({ config, paths, log }: { config: Config; paths: Paths; log: Log }): Recall {
  const semantics = new Semantics(config, paths, log);
  const budgetOf = (asked = config.recall.max_bytes): number => Math.min(asked, MAX_CONTEXT_BYTES);
  const inScope: Searcher = {
    async search(ledger, request) {
      const limit = Math.max(1, Math.min(request.limit ?? DEFAULT_LIMIT, MAX_LIMIT));
      const query = parseQuery(request.query);
      const { mode, meaning } = await semantics.understand(query, SEARCH_PATIENCE_MS);
      // A few more than asked for, to take the place of any that turn out stale.
      const effort = { count: limit + 5, offers: request.explain === true, maxLoad: Number.POSITIVE_INFINITY };
      const wanted = { ...request, query, meaning, ...effort };
      const retrieval = await find(ledger, request, wanted);
      const best = retrieval.found.slice(0, limit);
      const scope = await statusOf(ledger, request.scope_id, retrieval);
      const hitOf = (each: Found): Hit => withPassage(toHit(ledger.store, each), () => retrieval.read(each).focus);
      if (!request.explain) return { hits: best.map(hitOf), mode, scope };

      const packed = pack(ledger.store, retrieval, config.recall.max_bytes, {});
      const hits = best.map((each) => ({
        ...hitOf(each),
        explanation: explanationOf(query, each, retrieval.read(each), packed),
      }));
      return {
        hits,
        mode,
        scope,
        left_out: await leftOut(ledger, request.scope_id, query, retrieval.found.slice(limit)),
      };
    },

    async context(ledger, request) {
      const budget = budgetOf(request.max_bytes);
      const recent = await recentWork(ledger, request, budget);
      if (recent) return recent;
      const query = parseQuery(request.query);
      // "Yes, go ahead" and "commit this" are about nothing, so nothing is searched.
      const idle = query.vacuous || (query.specific === 0 && !query.asksPractice);
      const meaning = idle ? undefined : (await semantics.understand(query, PROMPT_PATIENCE_MS)).meaning;
      const count = Math.ceil(budget / BYTES_PER_ITEM);
      const wanted = {
        session: request.session,
        sessions: request.sessions,
        query,
        meaning,
        count,
        offers: true,
        maxLoad: PROMPT_MAX_LOAD,
      };
      const retrieval = idle ? NOTHING : await find(ledger, request, wanted);
      const { content, items } = pack(ledger.store, retrieval, budget, request);
      const scope = await statusOf(ledger, request.scope_id, retrieval);
      return { status: content ? "ready" : "empty", content, content_bytes: Buffer.byteLength(content), items, scope };
    },
  };

  return {
    ...withVisitors(inScope, budgetOf),

    projection: {
      ...keywordProjection,
      async add(db, scopeKey, items) {
        await keywordProjection.add(db, scopeKey, items);
        semantics.wake();
      },
    },

    async pending(ledger, scopeId) {
      const model = semantics.embedder()?.model;
      return ledger.read(scopeId, async (db, scope) =>
        scope && model ? countToEmbed(db, { scopeKey: scope.id, model }) : 0,
      );
    },

    startIndexing: (ledger) => semantics.watch(ledger.store),
    close: () => semantics.close(),
  };
}
