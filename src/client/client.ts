import type { AppendResult } from "../model/source.js";
import { CortexError, codeOf, messageOf } from "../system/errors.js";
import { type Endpoint, type EndpointOptions, endpointOf } from "./endpoint.js";
import { givenScope } from "./scope.js";
import type {
  ContextOptions,
  ContextResult,
  Id,
  Memory,
  NewMemory,
  NewSource,
  SavedMemory,
  SearchOptions,
  SearchResult,
} from "./types.js";

export interface ClientOptions extends EndpointOptions {
  /** The deadline of each request, with the start of the runtime. Default: 30 s. */
  timeoutMs?: number;
}

export interface RequestOptions {
  timeoutMs?: number;
  /** Aborting it rejects the call with the signal's reason. */
  signal?: AbortSignal;
  headers?: Record<string, string>;
}

/** Far more than the runtime reads of a query, and well within the size of a request. */
const MAX_QUERY_CHARS = 100_000;
const MAX_TIMEOUT_MS = 2 ** 31 - 1;

export function checkedTimeout(ms: number): number {
  if (ms > 0 && ms <= MAX_TIMEOUT_MS) return ms;
  throw new CortexError("config", `timeoutMs must be a number of milliseconds from 1 to ${MAX_TIMEOUT_MS}`);
}

const memoryPath = (id: Id): string => `/api/observations/${encodeURIComponent(id)}`;

/** Cortex's HTTP API. It holds no scope and no connection, so one client serves any number of tenants at once. */
export class CortexClient {
  // Truly private, so that no logger or tracer that walks this object finds the token.
  readonly #endpoint: Endpoint;
  readonly #timeoutMs: number;

  constructor(options: ClientOptions = {}) {
    this.#endpoint = endpointOf(options);
    this.#timeoutMs = checkedTimeout(options.timeoutMs ?? 30_000);
  }

  /** Whether it talks to this machine's runtime rather than to a URL. */
  get local(): boolean {
    return this.#endpoint.local;
  }

  /** Ranks a scope's sources and memories. */
  search(scopeId: string, query: string, options: SearchOptions & RequestOptions = {}): Promise<SearchResult> {
    const { limit, kind, type } = options;
    return this.post("/api/recall", scopeId, { query: query.slice(0, MAX_QUERY_CHARS), limit, kind, type }, options);
  }

  /** What an agent should be given for a prompt. */
  context(scopeId: string, query: string, options: ContextOptions & RequestOptions = {}): Promise<ContextResult> {
    const { max_bytes, session } = options;
    return this.post("/api/context", scopeId, { query: query.slice(0, MAX_QUERY_CHARS), max_bytes, session }, options);
  }

  /** Appends what was said, in order, all or none. */
  addSources(scopeId: string, sources: readonly NewSource[], options?: RequestOptions): Promise<AppendResult> {
    return this.post("/api/sources", scopeId, { sources }, options);
  }

  save(scopeId: string, memory: NewMemory, options?: RequestOptions): Promise<SavedMemory> {
    return this.post("/api/observations", scopeId, memory, options);
  }

  /** Newest first. */
  async listMemories(
    scopeId: string,
    { limit = 20, offset = 0, ...options }: { limit?: number; offset?: number } & RequestOptions = {},
  ): Promise<Memory[]> {
    const query = new URLSearchParams({ scope_id: givenScope(scopeId), limit: `${limit}`, offset: `${offset}` });
    return this.request("GET", `/api/observations?${query}`, undefined, options);
  }

  /** With `expected_revision`, a stale caller gets a `conflict` whose `details.current` is the memory. */
  async updateMemory(
    scopeId: string,
    id: Id,
    changes: Partial<NewMemory> & { expected_revision?: number },
    options?: RequestOptions,
  ): Promise<Memory> {
    return this.request("PATCH", memoryPath(id), { ...changes, scope_id: givenScope(scopeId) }, options);
  }

  /** Finds the id in any scope that the token may read: check `scope_id` before you show it to a tenant. */
  getMemory(id: Id, options?: RequestOptions): Promise<Memory> {
    return this.request("GET", memoryPath(id), undefined, options);
  }

  /** Takes a memory out of recall, in any scope that the token may write. It can be restored. */
  async retireMemory(id: Id, options?: RequestOptions): Promise<void> {
    await this.request("DELETE", memoryPath(id), undefined, options);
  }

  /** Any route that takes a `scope_id` in its body. */
  async post<T>(path: string, scopeId: string, body: object, options?: RequestOptions): Promise<T> {
    return this.request("POST", path, { ...body, scope_id: givenScope(scopeId) }, options);
  }

  /** Any route. Rejects with a `CortexError`: the server's own, `unavailable` or `timeout`. Nothing is retried. */
  async request<T>(method: string, path: string, body?: unknown, options: RequestOptions = {}): Promise<T> {
    const { timeoutMs = this.#timeoutMs, headers } = options;
    if (!path.startsWith("/")) throw new CortexError("invalid_request", 'a path must begin with "/"');
    const deadline = new AbortController();
    const late = (): void => deadline.abort(new CortexError("timeout", `no answer came within ${timeoutMs} ms`));
    const timer = setTimeout(late, checkedTimeout(timeoutMs));
    const signal = AbortSignal.any([deadline.signal, options.signal ?? []].flat());
    const aborted = new Promise<never>((_, reject) => signal.addEventListener("abort", reject, { once: true }));
    try {
      signal.throwIfAborted();
      // A start that misses the deadline goes on, for the next request's sake.
      const call = await Promise.race([this.#endpoint.open(), aborted]);
      return await Promise.race([call<T>(method, path, { body, headers, signal }), aborted]);
    } catch (error) {
      signal.throwIfAborted();
      if (error instanceof CortexError || !codeOf(error)) throw error;
      throw new CortexError("unavailable", `the server cannot be reached (${messageOf(error) || codeOf(error)})`);
    } finally {
      clearTimeout(timer);
    }
  }
}
