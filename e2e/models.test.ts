import { describe, expect, test } from "vitest";
import { createWorld, OpenCode, OpenCode2, subagent, task } from "./harness/index.js";

describe.each([
  { label: "1", drive: (world) => new OpenCode(world) },
  { label: "2", drive: (world) => new OpenCode2(world) },
])("model capabilities on OpenCode $label", ({ drive }) => {
  test("a request is fitted to the cache and to the host's own data, which doctor then knows", async () => {
    const agents = {
      sisyphus: { model: "scripted/m1", temperature: 0.3, top_p: 0.8 },
      oracle: { model: "scripted/claude-opus-9", effort: "max" },
    };
    const world = await createWorld({ config: { agents } });
    const models = { m1: { temperature: false, limit: { output: 1234 } } };
    world.write(`${world.cortexHome}/model-capabilities.json`, JSON.stringify({ scripted: { models } }));
    const cwd = world.repo("app");
    const host = drive(world);
    const { scripted } = host.config.provider;
    const variants = { low: { reasoningEffort: "low" }, high: { reasoningEffort: "high" } };
    scripted.models["claude-opus-9"] = { ...scripted.models.m2, variants };
    await host.setup();

    const turn = await host.run({
      cwd,
      agent: "sisyphus",
      prompt: "ask for advice",
      script: [task("job-advise", "oracle"), "Advised."],
      branches: [subagent("job-advise", ["Sound."])],
    });
    const { temperature, top_p, max_tokens } = turn.last.body;
    expect({ temperature, top_p, max_tokens }).toEqual({ max_tokens: 1234 });
    expect(turn.allRequests[1]).toMatchObject({ model: "claude-opus-9", effort: "high" });

    const { stdout } = await world.cortex(["doctor"], { cwd });
    expect(stdout).toMatch(/agent oracle: scripted\/claude-opus-9.*from the host/);
    expect(stdout).toContain("cannot take effort max, so it is sent as high");
  });
});
