import { expect, test } from "vitest";
import { createWorld, native, Pi, shell } from "./harness/index.js";

test("a rule holds inside a codemode script, which gets its results without Cortex's text", async () => {
  const world = await createWorld();
  const host = new Pi(world);
  world.write(".pi/agent/settings.json", JSON.stringify({ defaultTools: ["+codemode"] }));
  await host.setup();
  const cwd = world.repo("shop", { "src/a.txt": "pears", "src/AGENTS.md": "Count in dozens." });
  await world.cortex(["propose", "rule", "--command", "touch", "--reason", "No empty files."], { cwd });
  await world.cortex(["review", "approve", "c1"], { cwd });

  const code = `text("[" + JSON.stringify(await tools.read({ path: "src/a.txt" })) + "]"); await tools.bash({ command: "touch a" })`;
  const { last } = await host.run({ cwd, prompt: "try", script: [native("codemode", { code }), shell("true")] });
  expect(last.results[0]).toMatch(/\["pears"\][\s\S]*rule c1/);
  expect(last.text.match(/Count in dozens/g)).toHaveLength(1);
  expect(world.read(`${cwd}/a`)).toBeUndefined();
});
