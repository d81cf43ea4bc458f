import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { expect, onTestFinished, test, vi } from "vitest";
import { configSchema } from "../src/config/schema.js";
import { cacheFile } from "../src/features/models/capabilities/catalogue.js";
import { refreshCapabilities } from "../src/features/models/capabilities/refresh.js";
import { coolDown } from "../src/features/recovery/chains.js";
import { modelsCheck } from "../src/runtime/doctor/models.js";
import { modelJobs } from "../src/runtime/jobs.js";
import { tempCli } from "./support/cli.js";
import { tempHome, writeFiles } from "./support/home.js";

const CATALOGUE = JSON.stringify({
  acme: {
    name: "Acme",
    models: { big: { family: "acme", reasoning: false, tool_call: true, cost: { input: 1 } }, broken: 7 },
  },
});

/** Serves whatever `source.answer` does at the time. */
async function serveCatalogue() {
  const source = { url: "", answer: (response) => response.end(CATALOGUE) };
  const server = createServer((_request, response) => source.answer(response));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  source.url = `http://127.0.0.1:${server.address().port}/api.json`;
  return source;
}

test("the command fills the cache, doctor then rests on it, and a failure exits with 1", async () => {
  const source = await serveCatalogue();
  const cli = tempCli({ model_capabilities: { source_url: source.url }, agents: { oracle: { model: "acme/big" } } });
  expect(await cli.json(["refresh-model-capabilities"])).toMatchObject({ models: 1, providers: 1 });
  expect((await cli.run(["doctor"])).stdout).toContain(
    "agent oracle: acme/big, by agents.oracle.model (acme, from the cache)",
  );

  source.answer = (response) => response.writeHead(500).end();
  const failed = await cli.run(["refresh-model-capabilities", "--source-url", `${source.url}?key=secret`]);
  expect([failed.code, failed.stderr]).toEqual([
    1,
    expect.stringContaining(`${source.url}: it answered with status 500`),
  ]);
  expect((await cli.run(["refresh-model-capabilities", "--source-url", "file:///x"])).code).toBe(2);
}, 60_000);

test.each([
  ["is not valid JSON", (response) => response.end("<html>")],
  ["describes no model", (response) => response.end("{}")],
  ["describes no model", (response) => response.end("[1]")],
  ["describes no model", (response) => response.end('{"a":{"models":{"m":{"reasoning":"yes"}}}}')],
  ["larger than 32 MiB", (response) => response.end(Buffer.alloc(33 * 1024 * 1024))],
  ["cannot refresh", (response) => response.destroy()],
  ["did not answer within 50 ms", (response) => response.write("{"), 50],
])("a refresh that fails with %j keeps the old cache", async (message, answer, limit = 30_000) => {
  const source = await serveCatalogue();
  const { paths } = tempHome();
  const refresh = (refresh_timeout_ms) => refreshCapabilities(paths, { source_url: source.url, refresh_timeout_ms });
  await refresh(30_000);
  const before = readFileSync(cacheFile(paths), "utf8");
  source.answer = answer;
  await expect(refresh(limit)).rejects.toThrow(message);
  expect(readFileSync(cacheFile(paths), "utf8")).toBe(before);
});

test("the refresh at start is opt-in, and the runtime is up while it still waits", async () => {
  const jobs = (model_capabilities) => modelJobs({ config: configSchema.parse({ model_capabilities }) });
  expect([jobs({}), jobs({ enabled: false, auto_refresh_on_start: true })]).toEqual([[], []]);

  const source = await serveCatalogue();
  const asked = new Promise((resolve) => (source.answer = resolve));
  const settings = { source_url: source.url, auto_refresh_on_start: true, refresh_timeout_ms: 60_000 };
  const cli = tempCli({ model_capabilities: settings });
  expect((await cli.run(["ensure"])).code).toBe(0);
  expect(existsSync(cacheFile(cli.paths))).toBe(false);
  (await asked).end(CATALOGUE);
  await vi.waitFor(() => expect(existsSync(cacheFile(cli.paths))).toBe(true), 30_000);
}, 60_000);

function findings(settings, prepare = (_paths) => {}) {
  const { paths } = tempHome();
  prepare(paths);
  return modelsCheck({ config: configSchema.parse(settings), paths });
}

test("by default doctor names every agent and category, and finds no fault", () => {
  expect(findings({}).map(({ status, message }) => `${status} ${message}`)).toEqual([
    expect.stringMatching(/^ok there is no cache/),
    expect.stringMatching(/^ok agent sisyphus, .*oracle: none is set/),
    expect.stringMatching(/^ok category quick, .*unspecified-high: none is set/),
  ]);
});

test("doctor finds guesses, impossible overrides, resting models and a damaged cache, each with its fix", () => {
  const settings = {
    fallback_models: ["local/mystery"],
    agents: {
      sisyphus: { model: "openai/gpt-4o", effort: "high" },
      oracle: { model: "openai/gpt-5.5", effort: "max", temperature: 0 },
      explore: { category: "quik" },
    },
    categories: { quick: { model: "x/claude-haiku-9" } },
  };
  const warnings = findings(settings, (paths) => {
    writeFiles(paths.cacheDir, { "model-capabilities.json": "{ cut" });
    coolDown(paths, "openai/gpt-5.5", 600_000);
  }).filter(({ status }) => status !== "ok");
  expect(warnings.map(({ message, fix }) => `${message} | ${fix}`)).toEqual(
    [
      /not valid JSON \| Run "cortex refresh-model-capabilities"/,
      /agents.explore.category.*quick/,
      /x\/claude-haiku-9 \(category quick\) rests on name rules \| .*refresh-model-capabilities/,
      /local\/mystery \(a fallback\) is unknown/,
      /agent sisyphus: openai\/gpt-4o cannot take effort high, so it is dropped \| Remove its effort/,
      /agent sisyphus does not suit openai\/gpt-4o.* \| Change agents.sisyphus.model/,
      /agent oracle: .* cannot take effort max, so it is sent as xhigh \| Set its effort to "xhigh"/,
      /agent oracle: .* cannot take temperature 0/,
      /rests for another 10 min: agent oracle is on the fallback local\/mystery \| Wait/,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
});
