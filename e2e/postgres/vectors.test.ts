import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { expect, onTestFinished, test, vi } from "vitest";
import { asSuperuser, query } from "./cluster.js";
import { clusterForFile, tempTeamServer } from "./support.js";

const cluster = clusterForFile();

/** An embeddings API that knows two meanings. */
async function embeddingsApi() {
  const meaningOf = (text) => [/car|automobile/, /soup|broth/].map((meaning) => (meaning.test(text) ? 1 : -0.1));
  const server = createServer(async (request, response) => {
    const { input } = await json(request);
    response.end(JSON.stringify({ data: input.map((text) => ({ embedding: meaningOf(text) })) }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}/v1`;
}

test.for([
  ["with pgvector", "superuser"],
  ["without it", "owner"],
] as const)("replicas embed each tenant's items once, and recall by meaning %s", async ([, as]) => {
  const url = await cluster.createDatabase({ as });
  const config = { embeddings: { url: await embeddingsApi() } };
  const [first, second] = [await tempTeamServer(url, config), await tempTeamServer(url, config)];
  for (const tenant of ["acme", "globex"]) {
    const [writer, reader] = [await first.member({ tenant }), await second.member({ tenant })];
    const sources = [`the ${tenant} car is red`, "the soup is hot"].map((content) => ({ source_id: content, content }));
    await writer.api("POST", "/api/sources", { scope_id: "app", sources });
    const indexed = async () => expect((await reader.api("GET", "/api/stats?scope_id=app")).body.pending_index).toBe(0);
    await vi.waitFor(indexed, { timeout: 60_000, interval: 100 });
    const { body } = await reader.api("POST", "/api/recall", { scope_id: "app", query: "which automobile" });
    expect(body).toMatchObject({ mode: "hybrid", hits: [{ content: sources[0].content }] });
  }
  expect(await query(asSuperuser(url), "select from search_vectors")).toHaveLength(4);
});
