import { createHash } from "node:crypto";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test, vi } from "vitest";
import { tempDir, tempHome } from "../../../test/support/home.js";
import { appendSources } from "../../memory/sources.js";
import { openCortex } from "../../runtime/cortex.js";
import { pullModel } from "./model.js";

async function serve(handle) {
  const server = createServer(handle).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

/** An embeddings API that knows three subjects. */
async function embeddingsRig() {
  const api = { seen: [], state: "up" };
  const url = await serve(async (request, response) => {
    const { input } = JSON.parse(await text(request));
    api.seen.push(...input);
    if (api.state === "hung") return;
    if (api.state === "busy") return void response.writeHead(429, { "retry-after": "600" }).end();
    if (api.state === "broken" || input.some((each) => each.length > 500)) return void response.writeHead(500).end();
    if (input.some((each) => each.includes("poison"))) return void response.writeHead(400).end();
    const vector = (each) =>
      [/car|vehicle/, /soup|meal/, /rain|weather/].map((subject) => (subject.test(each) ? 1 : -0.1));
    response.end(JSON.stringify({ data: input.map((each, index) => ({ index, embedding: vector(each) })) }));
  });
  const { env } = tempHome({ embeddings: { url } });
  async function open(model) {
    const { ledger, recall, close } = await openCortex({ ...env, CORTEX_EMBEDDINGS_MODEL: model });
    onTestFinished(close);
    return {
      add: (...texts) =>
        appendSources(
          ledger,
          "s",
          texts.map((content) => ({ source_id: content.slice(0, 50), content })),
        ),
      search: (query) => recall.search(ledger, { scope_id: "s", query }),
      context: (query) => recall.context(ledger, { scope_id: "s", query }),
      pending: () => recall.pending(ledger, "s"),
      start: () => recall.startIndexing(ledger),
      stop: () => recall.close(),
      async index() {
        recall.startIndexing(ledger);
        await expect.poll(() => recall.pending(ledger, "s"), { timeout: 20_000 }).toBe(0);
      },
    };
  }
  return { api, open };
}

test("finds by meaning, resumes where it stopped, and re-embeds for another model", async () => {
  const { api, open } = await embeddingsRig();
  const first = await open("a");
  await first.add("the car is red", "poison", "the soup is hot");
  await first.index();
  expect(await first.search("vehicle")).toMatchObject({ mode: "hybrid", hits: [{ content: "the car is red" }] });
  expect((await first.context("which meal")).content).toContain("soup");
  expect((await first.context("the weather")).status).toBe("empty");
  await first.stop();

  const resumed = await open("a");
  await resumed.add("rain tomorrow");
  api.seen = [];
  await resumed.index();
  expect(api.seen).toEqual(["rain tomorrow"]);
  await resumed.stop();

  const changed = await open("b");
  expect(await changed.pending()).toBe(4);
  expect((await changed.search("soup")).hits).toHaveLength(1);
  await changed.index();
  expect((await changed.search("weather")).hits).toMatchObject([{ content: "rain tomorrow" }]);
});

test("a 500 for one long text costs no other its vector, and a 500 for all of them costs none", async () => {
  const { api, open } = await embeddingsRig();
  api.state = "broken";
  const cortex = await open("a");
  await cortex.add(`the car ${"goes on and on ".repeat(70)}`, "the soup is hot");
  cortex.start();
  await expect.poll(() => api.seen, { timeout: 20_000 }).toContain("test");
  expect(await cortex.pending()).toBe(2);
  api.state = "up";
  await cortex.index();
  expect((await cortex.search("meal")).hits).toMatchObject([{ content: "the soup is hot" }]);
  expect((await cortex.search("vehicle")).hits).toMatchObject([{ content: expect.stringContaining("the car") }]);
});

test("nothing is sent before Retry-After has passed", async () => {
  const { api, open } = await embeddingsRig();
  const cortex = await open("a");
  await cortex.add("the soup is hot");
  api.state = "busy";
  expect((await cortex.search("soup")).mode).toBe("keyword");
  api.state = "up";
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 500_000 });
  onTestFinished(() => void vi.useRealTimers());
  expect([(await cortex.search("soup")).mode, api.seen.length]).toEqual(["keyword", 1]);
  vi.setSystemTime(Date.now() + 101_000);
  expect((await cortex.search("soup")).mode).toBe("hybrid");
});

test("a hung API holds up neither a write nor a prompt, and is sent no private text", async () => {
  const { api, open } = await embeddingsRig();
  api.state = "hung";
  const cortex = await open("a");
  await cortex.add("the car is red");
  expect((await cortex.context("red car <private>plate 123</private>")).content).toContain("the car is red");
  await expect.poll(() => api.seen, { timeout: 20_000 }).toEqual(["red car [REDACTED]"]);
});

test("a pull keeps only whole files, and fetches nothing twice", async () => {
  let body = "weighs!";
  const hub = await serve((_request, response) => response.end(body));
  const sha256 = createHash("sha256").update("weights").digest("hex");
  const model = { repository: "a/b", revision: "c", files: [{ path: "onnx/m.onnx", bytes: 7, sha256 }] };
  const folder = tempDir();
  const pull = () => pullModel(folder, hub, () => undefined, model);
  await expect(pull()).rejects.toThrow("checksum");
  expect(readdirSync(folder)).toEqual([]);
  body = "weights";
  expect([await pull(), await pull()]).toEqual([7, 0]);
});
