import { describe, expect, test } from "vitest";
import { createWorld, OpenCode, OpenCode2, OpenCodeServer, shell, summariser, write } from "./harness/index.js";

const MODES = [
  { label: "run", drive: (world) => new OpenCode(world) },
  { label: "serve", drive: (world) => new OpenCodeServer(world) },
  { label: "2", drive: (world) => new OpenCode2(world) },
];

const limited = (headers = {}) => ({ status: 429, headers, error: { message: "slow down" } });
const refused = (message, code?) => ({ status: 400, error: { message, code } });
const cooldownsOf = (world) => JSON.parse(world.read(`${world.cortexHome}/model-cooldowns.json`));

describe.each(MODES)("recovery on OpenCode $label", ({ drive, label }) => {
  test("a task outlives a 429, a refused tool result and an overflow, and the chosen model returns later", async () => {
    const world = await createWorld({ config: { fallback_models: ["scripted/misspelt", "other/m2"] } });
    const cwd = world.repo("app");
    const host = drive(world);
    host.config.provider.other = host.config.provider.scripted;
    host.config.enabled_providers.push("other");
    await host.setup();

    const first = await host.run({
      cwd,
      prompt: "write the three files",
      script: [
        write("one.txt", "1"),
        limited({ "retry-after": "600" }),
        write("two.txt", "2"),
        refused("messages.3: `tool_use` ids were found without `tool_result` blocks immediately after: call_1"),
        shell("true"),
        // OpenCode does not know this wording for an overflow, so the compaction is Cortex's.
        refused("Your input is too long for this deployment."),
        write("three.txt", "3"),
        "All three are written.",
      ],
      branches: [summariser(["Two files are written."])],
      // OpenCode 2 compacts only after the step has failed, and its exit code remembers that.
      mayFail: label === "2",
    });
    expect(first.requests.map(({ model }) => model)).toEqual(["m1", "m1", ...Array(6).fill("m2")]);
    expect(first.requests[2].text).toContain("write the three files");
    expect(first.requests[6].text).toContain("Two files are written.");
    expect(first.last.text).not.toContain("Cortex: ");
    expect(["one", "two", "three"].map((name) => world.read(`${cwd}/${name}.txt`))).toEqual(["1", "2", "3"]);
    expect(first.stdout).toContain("All three are written.");
    if (label === "run") expect(first.stderr.match(/goes on with \S+/g)).toEqual(["goes on with other/m2."]);
    const restsForMs = cooldownsOf(world)["scripted/m1"] - Date.now();
    expect(restsForMs).toBeGreaterThan(300_000);
    expect(restsForMs).toBeLessThan(600_001);

    world.configure({ fallback_models: ["other/m2"] });
    const exhausted = await host.run({ cwd, prompt: "in another session", script: [limited()], mayFail: true });
    expect(exhausted.requests.map(({ model }) => model)).toEqual(["m2"]);
    if (label === "run")
      expect([exhausted.code, exhausted.stderr]).toEqual([1, expect.stringContaining("no fallback model is left")]);

    world.write(`${world.cortexHome}/model-cooldowns.json`, "{}");
    const later = await host.run({ cwd, prompt: "and now?", resume: first.sessionId, script: ["Fine."] });
    expect(later.requests.map(({ model }) => model)).toEqual(["m1"]);
  });
});
