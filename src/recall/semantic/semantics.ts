import { setImmediate as breathe } from "node:timers/promises";
import type { Paths } from "../../config/paths.js";
import type { Config } from "../../config/schema.js";
import type { Store } from "../../store/store.js";
import type { Log } from "../../system/log.js";
import { HOUR_MS, within } from "../../system/time.js";
import type { Query } from "../text/query.js";
import { type Embedder, quantise } from "./embedder.js";
import { embedRound, embedUnlessRefused } from "./indexer.js";
import { LocalEmbedder } from "./local.js";
import { isPulled, modelFolder } from "./model.js";
import { AskedToWait, remoteEmbedder } from "./remote.js";

/** How often to look for what other processes wrote. */
const POLL_MS = 2000;
/** After a write, so that the request is answered first and a burst is embedded together. */
const SETTLE_MS = 50;
const MAX_BACKOFF_MS = 60_000;

/** A query as the model sees it. */
export interface Meaning {
  model: string;
  related: number;
  vector: Int8Array;
}

/** Owns the embedding model, if there is one: queries, and the indexing in the background. */
export class Semantics {
  private chosen: Embedder | undefined;
  private readonly stores = new Map<string, Store>();
  private timer: NodeJS.Timeout | undefined;
  private indexing: Promise<void> | undefined;
  private failures = 0;
  private retryAt = 0;
  private closed = false;

  constructor(
    private readonly config: Config,
    private readonly paths: Paths,
    private readonly log: Log,
  ) {}

  /** Looks again at each call until there is one, so a pulled model is used without a restart. */
  embedder(): Embedder | undefined {
    const { embeddings } = this.config;
    if (this.closed || !embeddings.enabled) return undefined;
    if (this.chosen) return this.chosen;
    const folder = modelFolder(this.config, this.paths);
    if (embeddings.url) this.chosen = remoteEmbedder(embeddings.url, embeddings);
    else if (isPulled(folder)) this.chosen = new LocalEmbedder(folder);
    return this.chosen;
  }

  /** Never rejects: with a model that is absent, broken or slower than `patienceMs`, keywords decide. */
  async understand(query: Query, patienceMs: number): Promise<{ mode: "keyword" | "hybrid"; meaning?: Meaning }> {
    const embedder = this.embedder();
    if (!embedder || Date.now() < this.retryAt) return { mode: "keyword" };
    // A model only adds noise in a language that it does not know.
    if (query.vacuous || (embedder.englishOnly && !query.english)) return { mode: "hybrid" };
    const embedding = embedUnlessRefused(embedder, [query.text], true).catch((error) => this.failed(error));
    const [vector] = (await within(patienceMs, embedding, "the model is slow").catch(() => undefined)) ?? [];
    if (!vector) return { mode: "keyword" };
    return { mode: "hybrid", meaning: { model: embedder.model, related: embedder.related, vector: quantise(vector) } };
  }

  /** Keeps the store's vectors up to date from now on. */
  watch(store: Store): void {
    if (this.stores.has(store.tenant)) return;
    this.stores.set(store.tenant, store);
    // Loads the model now, and not during the first prompt.
    if (this.embedder() instanceof LocalEmbedder)
      this.chosen?.embed(["ready"], true).catch((error) => this.failed(error));
    this.schedule(0);
  }

  /** Something was written. */
  wake(): void {
    if (this.chosen && this.stores.size > 0) this.schedule(SETTLE_MS);
  }

  async close(): Promise<void> {
    this.closed = true;
    clearTimeout(this.timer);
    this.chosen?.close();
    await this.indexing;
  }

  private schedule(delayMs: number): void {
    if (this.closed || this.indexing) return;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => {
      this.indexing = this.index().then(() => {
        this.indexing = undefined;
        this.schedule(POLL_MS);
      });
    }, delayMs).unref();
  }

  private async index(): Promise<void> {
    const embedder = this.embedder();
    if (!embedder || Date.now() < this.retryAt) return;
    try {
      for (let behind = true; behind && !this.closed; await breathe()) {
        behind = false;
        for (const store of this.stores.values())
          if (await embedRound(store, embedder, () => this.closed || Date.now() < this.retryAt)) behind = true;
        if (behind) this.failures = 0;
      }
    } catch (error) {
      this.failed(error);
    }
  }

  private failed(error: unknown): undefined {
    if (this.closed) return;
    if (Date.now() >= this.retryAt) {
      this.log.failure("embeddings", error);
      this.retryAt = Date.now() + Math.min(MAX_BACKOFF_MS, 500 * 2 ** this.failures++);
    }
    if (error instanceof AskedToWait) this.retryAt = Math.max(this.retryAt, Date.now() + Math.min(error.ms, HOUR_MS));
  }
}
