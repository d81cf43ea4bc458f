import { expect, test } from "vitest";
import { hookRig } from "../../../test/support/hooks.js";
import { thinkMode } from "../modes/think-mode.js";
import { anthropicEffort } from "./anthropic-effort.js";
import { reportedFacts } from "./capabilities/reported.js";
import { modelHooks } from "./index.js";

async function setUp(hooks, config = {}) {
  const rig = await hookRig(hooks, { host: "opencode", config });
  return { ...rig, sent: async (model, params) => (await rig.send("Params", params, { model })).setParams?.params };
}

test.each([
  ["anthropic/claude-opus-4-7", "max"],
  ["anthropic/claude-opus-4-5", "high"],
  ["github-copilot/claude-opus-4.7", "high"],
  ["gateway/claude-opus-latest", "max"],
  ["anthropic/claude-sonnet-4-5", "high"],
  ["anthropic/claude-3-5-haiku", undefined],
  ["openai/gpt-5.5", undefined],
])("anthropic-effort makes max on %s %s", async (model, effort) => {
  const { sent } = await setUp([anthropicEffort]);
  expect((await sent(model, { effort: "max" }))?.effort).toBe(effort);
  expect(await sent(model, { effort: "medium" })).toBeUndefined();
});

test("what another hook asks for is corrected too", async () => {
  const { send, sent } = await setUp([thinkMode, ...modelHooks]);
  await send("Message", { text: "think hard" });
  expect(await sent("openai/gpt-4o", {})).toEqual({ effort: null });
  expect(await sent("openai/gpt-5.5", { temperature: 0 })).toEqual({ effort: "high", temperature: null });
});

test("the host's data is used, and kept for doctor", async () => {
  const { sent, cortex } = await setUp(modelHooks);
  const reported = { efforts: ["low", "high"], temperature: false };
  expect(await sent("local/m", { effort: "medium", topP: 1, reported })).toEqual({ effort: "low" });
  expect(reportedFacts(cortex.paths, "local/m")).toEqual(reported);
});

test("with model_capabilities off, parameters stay", async () => {
  const { sent } = await setUp(modelHooks, { model_capabilities: { enabled: false } });
  expect(await sent("openai/gpt-5.5", { effort: "max", temperature: 0 })).toBeUndefined();
});

test("an agent's effort holds without a model of its own, unless the user has chosen another", async () => {
  const { send } = await setUp(modelHooks, { agents: { oracle: { effort: "low" } } });
  const prompt = async (agent, effort?) => (await send("Message", { text: "hi", effort }, { agent })).setParams?.params;
  expect([await prompt("oracle"), await prompt("oracle", "high"), await prompt("build")]).toEqual([
    { effort: "low" },
    undefined,
    undefined,
  ]);
});
