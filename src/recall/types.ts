import type { Ledger } from "../memory/ledger.js";
import type { Projection } from "../memory/projection.js";
import type { ScopeStatus } from "../memory/scopes.js";
import type { PublicId } from "../store/store.js";

// Requests and results are plain JSON, as they are on the wire.

export type Freshness = "fresh" | "stale" | "missing";

export interface Hit {
  kind: "source" | "memory";
  id: PublicId;
  source_id?: string;
  session_id?: string;
  author?: string;
  title?: string;
  type?: string;
  /** When the source occurred or the memory was last changed. */
  time: string;
  content: string;
  /** Higher is better. */
  score: number;
  /** On a memory that cites code, when the request names a directory to check it against. */
  freshness?: Freshness;
  /** With `explain`. */
  explanation?: Explanation;
}

export interface Explanation {
  /** The query's words that the item holds; `~` marks one that it only comes near. */
  matched: string[];
  /** What each signal added to the score. */
  signals: Record<string, number>;
  /** `included`, or why the context for this query leaves the item out. */
  context: string;
}

/** An item that matches the query but is not among the hits. */
export interface LeftOut extends Pick<Hit, "kind" | "id" | "title"> {
  reason: string;
}

interface Query {
  scope_id: string;
  /** Any text. One that is too long is trimmed, never refused. */
  query: string;
  /** A folder in the caller's working tree, against which citations are checked. */
  directory?: string;
}

export interface SearchRequest extends Query {
  /** Default 10, at most 100. */
  limit?: number;
  kind?: Hit["kind"];
  /** These two imply `kind: "memory"`. */
  type?: string;
  personal?: boolean;
  /** Only these entries of the index. It is for callers in this process, and does not travel as JSON. */
  among?: ReadonlySet<number>;
  explain?: boolean;
}

export interface SearchResult {
  hits: Hit[];
  mode: "keyword" | "hybrid";
  /** With `explain`. */
  left_out?: LeftOut[];
  scope: ScopeStatus;
}

export interface ContextRequest extends Query {
  /** The budget for the whole string, frame included. Default: `recall.max_bytes`. */
  max_bytes?: number;
  /** Leaves out this session's own sources, or with `since` only those from that time on. */
  session?: { id: string; since?: string };
  /** Items that the caller already has. */
  exclude?: Pick<Hit, "kind" | "id">[];
}

export interface ContextResult {
  status: "ready" | "empty";
  /** Framed and ready to inject; the empty string when there is nothing to say. */
  content: string;
  content_bytes: number;
  /** Each with the `content` that is shown, which for a long item is an excerpt. */
  items: Hit[];
  scope: ScopeStatus;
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
