import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Copilot, createWorld, native, read, shell, subagent, task } from "./harness/index.js";

async function start(files) {
  const world = await createWorld();
  const host = new Copilot(world);
  await host.setup();
  return { world, host, cwd: world.repo("shop", files) };
}

test("no call is refused because Cortex is damaged or gone", async () => {
  const { world, host, cwd } = await start();
  const folder = join(world.home, ".copilot/cortex");
  const damages = [
    () => world.write(`${folder}/scripts/forward`, "case ("),
    () => rmSync(`${folder}/scripts`, { recursive: true }),
    () => world.write(`${folder}/hook.bash`, "if ("),
    () => rmSync(folder, { recursive: true }),
  ];
  const script = damages.map((damage) => () => {
    damage();
    return shell("echo ran-$((1+1))");
  });
  const { results } = (await host.run({ cwd, prompt: "try", script })).last;
  expect(results).toEqual(damages.map(() => expect.stringContaining("ran-2")));
});

test("Claude Code's hooks and rule files apply once, and rules hold for a patch and a sub-agent", async () => {
  const hooks = (...words) => {
    const entries = words.map((word) => ({ type: "command", command: `echo ${word} >> ~/hook.log` }));
    return JSON.stringify({ hooks: { PreToolUse: [{ matcher: "Read", hooks: entries }] } });
  };
  const { world, host, cwd } = await start({
    "a.ts": "",
    ".claude/settings.json": hooks("project", "both"),
    ".claude/rules/ts.md": "---\npaths: ['**/*.ts']\n---\nMARK_CLAUDE",
    ".github/instructions/ts.instructions.md": "---\napplyTo: '**/*.ts'\n---\nMARK_OWN",
    ".github/copilot-instructions.md": "MARK_GENERAL",
  });
  world.write(".claude/settings.json", hooks("user", "both"));
  await world.cortex(["trust", "--yes"], { cwd });
  await world.cortex(["propose", "rule", "--path", "*.lock", "--reason", "It is generated."], { cwd });
  await world.cortex(["review", "approve", "c1"], { cwd });

  const turn = await host.run({
    cwd,
    prompt: "look around",
    // This model edits by patch. The variable trusts the folder.
    model: "gpt-5.4",
    env: { COPILOT_ALLOW_ALL: "true" },
    script: [
      read("a.ts"),
      native("apply_patch", "*** Begin Patch\n*** Add File: a.lock\n+x\n*** End Patch\n"),
      task("write the lock"),
      task("count the pears", "cortex-oracle"),
    ],
    branches: [
      subagent("write the lock", [shell("echo x > b.lock"), "It was refused."]),
      subagent("count the pears", [shell("touch picked"), "Eleven."]),
    ],
  });
  expect(world.read("hook.log").trim().split("\n").sort()).toEqual(["both", "project", "user"]);
  expect(turn.last.text.match(/MARK_\w+/g).sort()).toEqual(["MARK_CLAUDE", "MARK_GENERAL", "MARK_OWN"]);
  expect(turn.allRequests.filter(({ results }) => /rule c1/.test(results.at(-1)))).toHaveLength(2);
  expect([world.read(`${cwd}/a.lock`), world.read(`${cwd}/b.lock`)]).toEqual([undefined, undefined]);
  expect(turn.allRequests.findLast(({ branch }) => branch === "count the pears").results[0]).toContain(
    "oracle may not",
  );
  const sessions = JSON.parse((await world.cortex(["session", "list", "--json"], { cwd })).stdout);
  expect(sessions.flatMap(({ episodes }) => episodes.map(({ request }) => request))).toEqual(["look around"]);
});
