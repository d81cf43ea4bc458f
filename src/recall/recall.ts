import type { Paths } from "../config/paths.js";
import type { Config } from "../config/schema.js";
import type { Log } from "../diagnostics/log.js";
import type { Ledger } from "../memory/ledger.js";
import { scopeStatus } from "../memory/scopes.js";
import { clipBytes } from "../memory/text.js";
import { itemsOf } from "../store/search-entries.js";
import { publicId } from "../store/store.js";
import { defuse, frame, frameBytes } from "./frame.js";
import { keywordProjection } from "./index/projection.js";
import { timeOf } from "./index/segment.js";
import { ViewCache } from "./index/view.js";
import { eachTerm } from "./text/terms.js";
import type { Hit, Recall, SearchRequest, SearchResult } from "./types.js";

const views = (): ViewCache => new ViewCache();

function search(ledger: Ledger, request: SearchRequest): Promise<SearchResult> {
  return ledger.lease(request.scope_id, (lease) =>
    ledger.read(request.scope_id, async (db, scope) => {
      const hits: Hit[] = [];
      if (scope) {
        const view = await lease.state(views).open(db, scope.id);
        const terms: number[] = [];
        eachTerm(request.query.slice(0, 2000), (term) => terms.push(term));
        const scores = new Map<number, number>();
        for (const { docs, counts } of (await view.lists(db, terms)).values()) {
          const rarity = Math.log(1 + (view.live - docs.length + 0.5) / (docs.length + 0.5));
          docs.forEach((doc, index) => {
            const count = counts[index] as number;
            const weight = count / (count + 0.6 + (0.6 * view.fact(doc, "length")) / view.meanLength);
            const entry = view.entries[doc] as number;
            scores.set(entry, (scores.get(entry) ?? 0) + rarity * weight);
          });
        }
        const best = [...scores].sort((a, b) => b[1] - a[1]).slice(0, 200);
        const items = await itemsOf(
          db,
          best.map(([entry]) => entry),
        );
        for (const [entry, score] of best) {
          const item = items.get(entry);
          if (!item || (request.kind && request.kind !== item.kind)) continue;
          const { kind, row } = item;
          if (request.type !== undefined && (kind !== "memory" || row.type !== request.type)) continue;
          if (request.personal !== undefined && (kind !== "memory" || !!row.personal !== request.personal)) continue;
          hits.push({
            kind,
            id: publicId(ledger.store, row),
            ...(kind === "source"
              ? { source_id: row.source_id, author: row.author ?? undefined }
              : { title: row.title, type: row.type }),
            session_id: row.session_id || undefined,
            time: timeOf(item),
            content: row.content,
            score,
          });
        }
      }
      const status = hits.length > 0 ? { known: true, similar: [] } : await scopeStatus(ledger, db, request.scope_id);
      return { hits: hits.slice(0, request.limit ?? 10), mode: "keyword", scope: status };
    }),
  );
}

export function createRecall({ config }: { config: Config; paths: Paths; log: Log }): Recall {
  return {
    projection: keywordProjection,
    search,
    async context(ledger, { scope_id, query, max_bytes = config.recall.max_bytes, session, exclude }) {
      const { hits, scope } = await search(ledger, { scope_id, query, limit: 20 });
      const items: Hit[] = [];
      const lines: string[] = [];
      let room = max_bytes - frameBytes();
      for (const hit of hits) {
        if (exclude?.some(({ kind, id }) => kind === hit.kind && id === hit.id)) continue;
        if (session && hit.kind === "source" && hit.session_id === session.id && hit.time >= (session.since ?? ""))
          continue;
        const line = defuse(`[${hit.kind} ${hit.id}, ${hit.time.slice(0, 10)}] ${clipBytes(hit.content, 800)}`);
        if (Buffer.byteLength(line) >= room) continue;
        room -= Buffer.byteLength(line) + 1;
        lines.push(line);
        items.push(hit);
      }
      const content = items.length > 0 ? frame(lines.join("\n")) : "";
      return { status: content ? "ready" : "empty", content, content_bytes: Buffer.byteLength(content), items, scope };
    },
    pending: async () => 0,
    startIndexing: () => undefined,
    close: async () => undefined,
  };
}
