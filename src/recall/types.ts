import type { Ledger } from "../memory/ledger.js";
import type { Projection } from "../memory/projection.js";
import type { ContextQuery, ContextResult, SearchQuery, SearchResult } from "../model/recall.js";

export type { ContextResult, Explanation, Freshness, Hit, LeftOut, SearchResult } from "../model/recall.js";

interface Within {
  scope_id: string;
  /** Only the sources of these sessions. It is for callers in this process, and does not travel as JSON. */
  sessions?: ReadonlySet<string>;
}

export interface SearchRequest extends SearchQuery, Within {
  /** Only these entries of the index. It is for callers in this process, and does not travel as JSON. */
  among?: ReadonlySet<number>;
}

export interface ContextRequest extends ContextQuery, Within {
  /** Without the sessions that visited the scope from a plain folder. For callers in this process. */
  alone?: boolean;
}

/** The part of recall that a short-lived process can hand to the running runtime. */
export interface Searcher {
  search(ledger: Ledger, request: SearchRequest): Promise<SearchResult>;
  context(ledger: Ledger, request: ContextRequest): Promise<ContextResult>;
}

export interface Recall extends Searcher {
  /** For the ledger, which keeps the indexes in step with every write. */
  readonly projection: Projection;
  /** Items of the scope that are not yet in every active index. */
  pending(ledger: Ledger, scopeId: string): Promise<number>;
  /** Starts background indexing of the ledger's store. Only a long-lived runtime calls it. */
  startIndexing(ledger: Ledger): void;
  close(): Promise<void>;
}
