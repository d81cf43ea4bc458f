import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test, vi } from "vitest";
import { ScriptedModel } from "../../../e2e/harness/model.js";
import { tempCortex } from "../../../test/support/home.js";
import { tempServer } from "../../../test/support/server.js";
import { CANDIDATES } from "../kinds/candidate.js";
import { listMemories, saveMemory } from "../memories.js";
import { listRecords } from "../records.js";
import { appendSources } from "../sources.js";
import { extract, extractEverywhere } from "./extract.js";

const answer = (content, sources = [1]) =>
  JSON.stringify({ memories: [{ title: content, content, type: "fact", sources }] });

async function scripted(steps) {
  const model = await ScriptedModel.start();
  onTestFinished(() => model.close());
  model.play(steps, [], () => []);
  return { model, settings: { model: "m", url: `${model.url}/v1`, api_key: "dummy", window_bytes: 1000 } };
}

async function setUp(steps, contents, more = {}) {
  const { model, settings } = await scripted(steps);
  const { ledger, config, log } = await tempCortex({ extraction: { ...settings, ...more } });
  await appendSources(
    ledger,
    "s",
    contents.map((content, n) => ({ source_id: `t${n}`, content })),
  );
  return {
    model,
    ledger,
    run: (options) => extract(ledger, "s", config.extraction, log, options),
    onSchedule: () => extractEverywhere(ledger, config.extraction, log),
    memories: () => listMemories(ledger, "s", { limit: 10 }),
  };
}

test.each(["openai", "anthropic"])(
  "with %s, memories cite their sources and a rule waits for review",
  async (provider) => {
    const reply = {
      ...JSON.parse(answer("Deploys are on Friday", [2])),
      candidates: [{ kind: "rule", command: "npm", reason: "pnpm", sources: [1] }],
    };
    const { run, memories, ledger, model } = await setUp(
      [`Here:\n\`\`\`json\n${JSON.stringify(reply)}\n\`\`\``],
      ["never npm", "we deploy on friday"],
      { provider },
    );
    expect(await run()).toMatchObject({ sources: 2, memories: 1, candidates: 1, stopped: "done" });
    expect(await memories()).toMatchObject([{ content: "Deploys are on Friday", evidence: ["t1"], origin: "auto" }]);
    expect(await listRecords(CANDIDATES, ledger, "s", {})).toMatchObject([
      { status: "pending", evidence: ["source:t0"] },
    ]);
    expect([(await run()).sources, model.requests.length]).toEqual([0, 1]);
  },
);

test.each([
  ["openai", "chat/completions"],
  ["anthropic", "messages"],
])("%s is asked through the user's proxy", async (provider, path) => {
  const asked = [];
  const proxy = createServer(({ url }, reply) => {
    asked.push(url);
    reply.writeHead(429, { "retry-after": "60" }).end();
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void proxy.close().closeAllConnections());
  const { port } = proxy.address();
  // The same server under a name that takes the proxy, so that a direct request stays on this machine too.
  const url = `http://[::ffff:7f00:1]:${port}/v1`;
  const { run } = await setUp([], ["we deploy on friday"], { provider, url });
  vi.stubEnv("http_proxy", `http://127.0.0.1:${port}`);
  vi.stubEnv("no_proxy", "other.example");
  expect(await run()).toMatchObject({ stopped: "error", retry_at: expect.any(String) });
  expect(asked).toEqual([`${url}/${path}`]);
});

test("windows are bounded, and the scope takes writes while the model thinks", async () => {
  const writing = async () => saveMemory(rig.ledger, "s", { title: "meanwhile", content: "c" }).then(() => "{}");
  const rig = await setUp([writing, "{}"], ['"é\n'.repeat(5000), "b".repeat(500)]);
  expect((await rig.run()).sources).toBe(2);
  expect(rig.model.requests.map(({ messages }) => Buffer.byteLength(messages.at(-1).text) <= 1000)).toEqual([
    true,
    true,
  ]);
});

test("a window that keeps failing is set aside and reported, stores nothing, and can be taken back", async () => {
  const { run, memories } = await setUp(
    ["no json", "{}", answer("invented", [7]), "{}", { status: 400 }, "{}", answer("kept"), answer("second try")],
    ["a".repeat(900), "b".repeat(900)],
  );
  expect(await run()).toMatchObject({ sources: 1, set_aside: [{ from: 1, to: 1 }], stopped: "done" });
  expect(await memories()).toMatchObject([{ content: "kept", evidence: ["t1"] }]);
  expect(await run({ retry: true })).toMatchObject({ sources: 1, set_aside: [], stopped: "done" });
  expect(await memories()).toContainEqual(expect.objectContaining({ content: "second try", evidence: ["t0"] }));
  expect((await run({ retry: true })).sources).toBe(0);
});

test.each([{ status: 400, error: { message: "Your credit balance is too low" } }, "I only chat."])(
  "a model that answers %j to any text costs no window",
  async (failure) => {
    const { run } = await setUp([...Array(8).fill(failure), answer("later")], ["a"]);
    for (let round = 0; round < 4; round++) expect(await run()).toMatchObject({ stopped: "error", set_aside: [] });
    expect((await run()).memories).toBe(1);
  },
);

test("a reasoning model gets max_completion_tokens, with room to think", async () => {
  const message =
    "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.";
  const reasoning = ({ body }) => ("max_tokens" in body ? { status: 400, error: { message } } : "{}");
  const { run, model } = await setUp(Array(9).fill(reasoning), ["a".repeat(900), "b".repeat(900)]);
  expect(await run()).toMatchObject({ sources: 2, stopped: "done" });
  expect(model.requests.map(({ body }) => body.max_completion_tokens)).toEqual([undefined, 16_000, 16_000]);
});

test("a refused window is halved, so that only the source at fault is set aside", async () => {
  const picky = ({ messages }) => (/poison|^.{2500}/s.test(messages.at(-1).text) ? { status: 400 } : "{}");
  const contents = ["a", "b", "c", "d", "poison", "e"].map((word) => word.padEnd(800, "."));
  const { run } = await setUp(Array(40).fill(picky), contents, { window_bytes: 24_000 });
  expect(await run()).toMatchObject({ sources: 5, set_aside: [{ from: 5, to: 5 }], stopped: "done" });
  expect(await run({ retry: true })).toMatchObject({ sources: 0, set_aside: [{ from: 5, to: 5 }], stopped: "done" });
});

test("the schedule waits for Retry-After", async () => {
  const { onSchedule, model } = await setUp([{ status: 429, headers: { "retry-after": "600" } }], ["a"]);
  await onSchedule();
  await onSchedule();
  expect(model.requests).toHaveLength(1);
});

test("an outage loses no window", async () => {
  const { run } = await setUp([{ status: 503 }, answer("later")], ["a"]);
  expect(await run()).toMatchObject({ stopped: "error", set_aside: [] });
  expect((await run()).memories).toBe(1);
});

test("the daily cap holds across runs", async () => {
  const { run, model } = await setUp([{ text: "{}", tokens: 2500 }, "{}"], ["a".repeat(900), "b".repeat(900)], {
    daily_tokens: 4000,
  });
  expect([(await run()).stopped, (await run()).stopped, model.requests.length]).toEqual(["daily_cap", "daily_cap", 1]);
});

test("the runtime extracts on its schedule", async () => {
  const { settings } = await scripted([answer("scheduled")]);
  const { api } = await tempServer({ extraction: { ...settings, every_minutes: 0.001 } });
  await api("POST", "/api/sources", { scope_id: "s", sources: [{ source_id: "a", content: "text" }] });
  await expect
    .poll(async () => (await api("GET", "/api/observations")).body, { timeout: 30_000 })
    .toMatchObject([{ content: "scheduled" }]);
});
