import { expect, test } from "vitest";
import { agentRig, shell, task } from "../../../test/support/agents.js";
import { writeFiles } from "../../../test/support/home.js";
import { claudeCodeAdapter } from "../../hosts/claude-code/adapter.js";
import { factsByName } from "../models/capabilities/names.js";
import { ORCHESTRATOR_PAIRING } from "./pairings.js";

const isOldGpt = (model) => ORCHESTRATOR_PAIRING.unfit(model, factsByName(model));

test("GPT is old before 5.4", () => {
  const old = [
    "openai/gpt-4o",
    "azure/gpt-35-turbo",
    "gpt-5",
    "gpt-5-2025-08-07",
    "x/openai/GPT-5.3-codex",
    "gpt-oss-120b",
    "chatgpt-4o-latest",
  ];
  const others = [
    "gpt-5.4",
    "copilot/gpt-5-4",
    "gpt-5.10",
    "gpt-6-luna",
    "gpt-daybreak-blue-latest",
    "gpt-proxy/claude-opus",
    "kimi",
  ];
  expect([...old, ...others].filter(isOldGpt)).toEqual(old);
});

test("each agent hands over to the other, and says why once", async () => {
  const rig = await agentRig({ host: "opencode" });
  const prompt = (agent, model) => rig.send("Message", { text: "hi" }, { agent, model });
  expect(await prompt("sisyphus", "openai/gpt-4o")).toMatchObject({
    switchAgent: { agent: "hephaestus" },
    notify: [expect.stringContaining("before 5.4")],
  });
  expect(Object.keys(await prompt("sisyphus", "openai/gpt-4o"))).toEqual(["switchAgent"]);
  expect((await prompt("hephaestus", "a/claude")).switchAgent.agent).toBe("sisyphus");
  expect([
    await prompt("sisyphus", "openai/gpt-5.5"),
    await prompt("hephaestus", "openai/gpt-4o"),
    await prompt("build", "openai/gpt-4o"),
  ]).toEqual([{}, {}, {}]);
});

test("a model's family counts, whatever its deployment is called", async () => {
  const rig = await agentRig({ host: "opencode" });
  const models = { prod: { family: "gpt-sol" }, "gpt-router": { family: "claude-opus" } };
  writeFiles(rig.cortex.paths.cacheDir, { "model-capabilities.json": { azure: { models } } });
  const prompt = (model) => rig.send("Message", { text: "hi" }, { agent: "hephaestus", model });
  expect(await prompt("azure/prod")).toEqual({});
  expect((await prompt("azure/gpt-router")).switchAgent.agent).toBe("sisyphus");
});

test("allow_non_gpt_model leaves only a warning", async () => {
  const rig = await agentRig({ config: { agents: { hephaestus: { allow_non_gpt_model: true } } } });
  const session = { agent: "hephaestus", model: "a/claude" };
  expect(Object.keys(await rig.send("Message", { text: "hi" }, session))).toEqual(["notify"]);
  expect(await rig.send("PreToolUse", { call: shell("ls") }, session)).toEqual({});
});

test("where agents cannot be switched, the work is refused with the reason", async () => {
  const rig = await agentRig({ abilities: claudeCodeAdapter.abilities });
  const refusal = async (call, agent) =>
    (await rig.send("PreToolUse", { call }, { agent, model: "claude-opus" })).block?.reason;
  expect(await refusal(shell("ls"), "hephaestus")).toContain("does not suit claude-opus");
  expect(await refusal(task("hephaestus"))).toContain("does not suit claude-opus");
  expect(await refusal(shell("ls"), "sisyphus")).toBeUndefined();
});
