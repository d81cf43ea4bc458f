// What the API takes and returns, under its own field names. docs/api.md describes the routes.

/** An integer on a local runtime, a UUID on a team server. */
export type Id = number | string;

/** One source or one memory. */
export interface Hit {
  kind: "source" | "memory";
  id: Id;
  content: string;
  /** Higher is better. */
  score: number;
  /** When the source occurred or the memory was last changed. */
  time: string;
  title?: string;
  type?: string;
  author?: string;
  source_id?: string;
  session_id?: string;
  freshness?: "fresh" | "stale" | "missing";
}

export interface ScopeStatus {
  /** `false` when nothing was ever written to the scope. */
  known: boolean;
  /** Look-alikes that the token may read. In a service they are other tenants' names: keep them from users. */
  similar: string[];
}

export interface SearchOptions {
  /** Default 10, at most 100. */
  limit?: number;
  kind?: Hit["kind"];
  type?: string;
}

export interface SearchResult {
  hits: Hit[];
  mode: "keyword" | "hybrid";
  scope: ScopeStatus;
}

export interface ContextOptions {
  /** The budget for the whole text. Default: the runtime's `recall.max_bytes`. */
  max_bytes?: number;
  /** Leaves out this session's own sources. */
  session?: { id: string; since?: string };
}

export interface ContextResult {
  status: "ready" | "empty";
  /** Framed as untrusted history and ready for a prompt; the empty string when there is nothing to say. */
  content: string;
  content_bytes: number;
  items: Hit[];
  scope: ScopeStatus;
}

export interface NewSource {
  /** The same id with the same content again is a no-op; with other content, a `conflict`. */
  source_id: string;
  content: string;
  session_id?: string;
  author?: string;
  occurred_at?: string;
}

export interface NewMemory {
  title: string;
  content: string;
  type?: string;
  /** Saving under a key that is in use revises that memory. */
  topic_key?: string;
  tags?: string[];
  source?: "manual" | "ai" | "auto" | "import";
  /** A personal memory never leaves its machine. */
  scope?: "project" | "personal";
}

export interface Memory extends Required<NewMemory> {
  id: Id;
  uuid: string;
  revision: number;
  scope_id: string;
  created_at: string;
  updated_at: string;
}

export interface SavedMemory extends Memory {
  status: "created" | "updated" | "duplicate";
}
