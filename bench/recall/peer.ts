// PowerContext 1.4 (PyPI `powercontext`) over its HTTP API. It searches memories only, so each source becomes one.
import { randomUUID } from "node:crypto";
import { withAuthor } from "./baseline.js";
import type { Retriever } from "./server.js";

interface Memory {
  artifact: { artifact_id: string };
}

export function powerContext(url: string): Retriever {
  const scopes = new Map<string, string>();
  const sourceIds = new Map<string, string>();

  async function post<T>(path: string, body: object): Promise<T> {
    const headers = { "content-type": "application/json" };
    const reply = await fetch(new URL(path, url), { method: "POST", headers, body: JSON.stringify(body) });
    if (!reply.ok) throw new Error(`${path} answered ${reply.status}: ${await reply.text()}`);
    return (await reply.json()) as T;
  }

  return {
    async add(name, sources) {
      const scope = { title: name, summary: "benchmark", idempotency_key: randomUUID() };
      const { scope_id } = await post<{ scope_id: string }>("/v1/scopes", scope);
      scopes.set(name, scope_id);
      for (const source of sources) {
        const memory = { scope_id, kind: "fact", text: withAuthor(source) };
        const { records } = await post<{ records: Memory[] }>("/v1/memory/remember", memory);
        for (const { artifact } of records) sourceIds.set(artifact.artifact_id, source.source_id);
      }
    },
    // With no embedding model, a memory is indexed as it is written.
    indexed: () => Promise.resolve(),
    async search(name, query) {
      const request = { scope_id: scopes.get(name), query, limit: 10 };
      const { hits } = await post<{ hits: { memory: Memory }[] }>("/v1/memory/search", request);
      return { hits: hits.map(({ memory }) => ({ source_id: sourceIds.get(memory.artifact.artifact_id) })) };
    },
  };
}
