import { describe, expect, test } from "vitest";
import { createWorld, OpenCode, OpenCode2, subagent, task } from "./harness/index.js";

describe.each([
  { label: "1", drive: (world) => new OpenCode(world) },
  { label: "2", drive: (world) => new OpenCode2(world) },
])("model capabilities on OpenCode $label", ({ drive, label }) => {
  test("an agent's settings are fitted to the cache and to the host's own data, which doctor then knows", async () => {
    const agents = {
      atlas: { model: "scripted/m2", temperature: 0.3, top_p: 0.8 },
      oracle: { model: "scripted/claude-opus-4", effort: "max", temperature: 0.5 },
    };
    const world = await createWorld({ config: { agents } });
    const models = { m2: { temperature: false, limit: { output: 1234 } } };
    world.write(`${world.cortexHome}/model-capabilities.json`, JSON.stringify({ scripted: { models } }));
    const cwd = world.repo("app", { ".sisyphus/plans/fruit.md": "- [ ] Add plums\n" });
    const host = drive(world);
    const { scripted } = host.config.provider;
    const variants = { low: { reasoningEffort: "low" }, high: { reasoningEffort: "high" } };
    scripted.models["claude-opus-4"] = { ...scripted.models.m2, variants };
    await host.setup();

    const turn = await host.run({
      cwd,
      prompt: "/start-work fruit",
      script: [task("job-advise", "oracle"), "Advised.", "BLOCKED: no plums."],
      branches: [subagent("job-advise", ["Sound."])],
    });
    expect(turn.requests.map(({ model }) => model)).toEqual(["m2", "m2", "m2"]);
    // Version 2 sends no limit to such a provider.
    const { temperature, top_p, max_tokens } = turn.last.body;
    expect({ temperature, top_p, max_tokens }).toEqual({ max_tokens: label === "1" ? 1234 : undefined });
    expect(turn.last.results[0]).toContain("Sound.");
    const { model, effort, body } = turn.allRequests[1];
    expect([model, effort, body.temperature]).toEqual(["claude-opus-4", "high", 0.5]);

    const { stdout } = await world.cortex(["doctor"], { cwd });
    expect(stdout).toMatch(/agent oracle: scripted\/claude-opus-4.*from the host/);
    expect(stdout).toContain("cannot take effort max, so it is sent as high");
  });
});
