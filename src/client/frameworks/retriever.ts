import { AsyncLocalStorage } from "node:async_hooks";
import { Document } from "@langchain/core/documents";
import { BaseRetriever, type BaseRetrieverInput } from "@langchain/core/retrievers";
import { ensureConfig, type RunnableConfig } from "@langchain/core/runnables";
import type { Hit, SearchOptions } from "../types.js";
import { type AdapterOptions, AgentMemory, type Run } from "./agent-memory.js";

export interface RetrieverOptions extends AdapterOptions, SearchOptions, BaseRetrieverInput {}

export type HitMetadata = Omit<Hit, "content">;

/** LangChain hands `_getRelevantDocuments` no config. */
const currentRun = new AsyncLocalStorage<Run>();

/** A scope's sources and memories as documents, best first. A failure rejects; it is never an empty list. */
export class CortexRetriever extends BaseRetriever<HitMetadata> {
  lc_namespace = ["cortex", "retrievers"];
  readonly #memory: AgentMemory;
  readonly #search: SearchOptions;

  constructor(options: RetrieverOptions = {}) {
    // The base class keeps its argument for tracers, so it is not given the token.
    const { callbacks, tags, metadata, verbose, limit, kind, type } = options;
    super({ callbacks, tags, metadata, verbose });
    this.#memory = new AgentMemory(options);
    this.#search = { limit, kind, type };
  }

  override invoke(query: string, config?: RunnableConfig & Run): Promise<Document<HitMetadata>[]> {
    return currentRun.run(ensureConfig(config), () => super.invoke(query, config));
  }

  override async _getRelevantDocuments(query: string): Promise<Document<HitMetadata>[]> {
    const run = currentRun.getStore() ?? ensureConfig();
    const scopeId = await this.#memory.scopeOf(run);
    const { hits } = await this.#memory.client.search(scopeId, query, { ...this.#search, signal: run.signal });
    return hits.map(
      ({ content, ...metadata }) =>
        new Document({ id: `${metadata.kind}:${metadata.id}`, pageContent: content, metadata }),
    );
  }
}
