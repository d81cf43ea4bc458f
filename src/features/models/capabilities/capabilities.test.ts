import fc from "fast-check";
import { expect, test } from "vitest";
import { tempHome, writeFiles } from "../../../../test/support/home.js";
import { configSchema } from "../../../config/schema.js";
import { EFFORTS } from "../../../config/sections/agents.js";
import { capabilitiesOf, corrections } from "./capabilities.js";
import { factsOfEntry } from "./catalogue.js";
import { factsByName, plainName } from "./names.js";
import { keepReported } from "./reported.js";

function setUp(cache?, settings = {}) {
  const { paths } = tempHome();
  const keep = (content) => writeFiles(paths.cacheDir, { "model-capabilities.json": content });
  if (cache) keep(cache);
  const config = configSchema.parse({ model_capabilities: settings });
  return { paths, keep, of: (model) => capabilitiesOf(model, { config, paths }) };
}

test("each fact comes from the cache, else the host, else the snapshot, else the name", () => {
  const { of, paths, keep } = setUp();
  const model = "openai/gpt-5.5";
  expect(of("openai/gpt-9")).toMatchObject({ source: "name rules", family: "gpt", reasoning: true });
  expect(of(model)).toMatchObject({ source: "snapshot", outputTokens: 128_000, input: ["text", "image", "pdf"] });
  keepReported(paths, model, { outputTokens: 2, contextTokens: 20 });
  expect(of(model)).toMatchObject({ source: "host", outputTokens: 2, temperature: false });
  keep({ OpenAI: { models: { "GPT-5.5": { limit: { output: 1, context: 0 } } } } });
  expect(of(model)).toMatchObject({
    source: "cache",
    outputTokens: 1,
    contextTokens: 20,
    from: { outputTokens: "cache", contextTokens: "host", efforts: "snapshot" },
  });
  expect(of("local/mystery")).toEqual({ from: {} });
});

test("at a provider that the cache lacks, the maker's word counts, else what the others agree on, but no limit", () => {
  const { of } = setUp({
    reseller: { models: { "anthropic/claude-opus-9.1": { temperature: true }, m: { reasoning: true, family: "x" } } },
    anthropic: { models: { "claude-opus-9-1": { temperature: false, limit: { output: 9 } } } },
    other: { models: { m: { reasoning: false, family: "x" } } },
  });
  expect(of("mine/claude-opus-9.1")).toMatchObject({ temperature: false, source: "cache" });
  expect(of("mine/claude-opus-9.1").outputTokens).toBeUndefined();
  expect(of("mine/m")).toEqual({ family: "x", source: "cache", from: { family: "cache" } });
});

test("a cache that is damaged or turned off leaves the other sources", () => {
  const cache = { openai: { models: { "gpt-5.5": { temperature: true } } } };
  expect(setUp(`\uFEFF${JSON.stringify(cache)}\r\n`).of("openai/gpt-5.5").source).toBe("cache");
  expect(setUp("{ cut").of("openai/gpt-5.5").source).toBe("snapshot");
  expect(setUp(cache, { enabled: false }).of("openai/gpt-5.5").source).toBe("snapshot");
});

test("a model has one name at every provider", () => {
  const names = [
    "amazon-bedrock/us.anthropic.claude-opus-4-5-20251101-v1:0",
    "openrouter/anthropic/claude-opus-4.5",
    "vertex/claude-opus-4-5@20251101",
    "Claude-Opus-4-5[1m]",
  ];
  expect(new Set(names.map(plainName))).toEqual(new Set(["claude-opus-4-5"]));
});

test.each([
  ["claude-3-5-sonnet-20241022", { family: "claude-sonnet", reasoning: false }],
  ["claude-3-7-sonnet", { reasoning: true }],
  ["claude-opus-5-6", { family: "claude-opus", temperature: false }],
  ["gpt-4o", { family: "gpt", reasoning: false }],
  ["o4-mini", { reasoning: true, temperature: false }],
  ["ollama/qwen3:8b", { family: "qwen" }],
])("the name %s says %j", (name, facts) => expect(factsByName(name)).toMatchObject(facts));

test("what a model cannot take is lowered or dropped, and what is unknown stays", () => {
  const { of } = setUp();
  const asked = { effort: "max", temperature: 0.2, topP: 0.9, maxOutputTokens: 200_000 };
  expect(corrections(asked, of("openai/gpt-5.5"))).toEqual({
    effort: "xhigh",
    temperature: null,
    topP: null,
    maxOutputTokens: 128_000,
  });
  expect(corrections(asked, of("openai/gpt-4o"))).toEqual({ effort: null, maxOutputTokens: 16_384 });
  expect(corrections({ effort: "xhigh" }, of("anthropic/claude-opus-4-6"))).toEqual({ effort: "high" });
  expect(corrections({ effort: "minimal" }, of("anthropic/claude-opus-4-6"))).toEqual({ effort: "low" });
  expect(corrections(asked, of("local/mystery"))).toEqual({});
});

test("any entry is read without a throw, and a corrected effort is one that the model takes", () => {
  const levels = fc.subarray([...EFFORTS, "none", null]);
  fc.assert(
    fc.property(fc.jsonValue(), levels, fc.constantFrom(...EFFORTS), (junk, values, effort) => {
      factsOfEntry(junk);
      const entry = { reasoning: true, limit: junk, family: junk, reasoning_options: [{ type: "effort", values }] };
      const sent = corrections({ effort }, { ...factsOfEntry(entry), from: {} }).effort ?? effort;
      const known = values.filter((value) => EFFORTS.includes(value));
      expect(known.length === 0 || known.includes(effort) ? [effort] : known).toContain(sent);
    }),
    { seed: 5 },
  );
});
