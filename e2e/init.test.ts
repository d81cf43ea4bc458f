import { once } from "node:events";
import { stripVTControlCharacters } from "node:util";
import { expect, test } from "vitest";
import { ENTRY } from "../src/config/package.js";
import { jsonl, said } from "../test/support/imports.js";
import { ClaudeCode, createWorld } from "./harness/index.js";

// Node cannot open a pseudo-terminal.
const IN_TERMINAL = "import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))";

test("init asks before each step on a terminal, and the host's first prompt recalls the imported past", async () => {
  const world = await createWorld();
  const cwd = world.repo("shop");
  world.write(".codex/config.toml", "");
  world.write(
    ".claude/projects/shop/old.jsonl",
    jsonl(
      said("user", "Where is the staging database?", { cwd }),
      said("assistant", "The staging database listens on port 6543.", { cwd }),
    ),
  );

  const command = 'stty cols 200 rows 50; exec "$@"';
  const child = world.spawn(
    "python3",
    ["-c", IN_TERMINAL, "sh", "-c", command, "sh", process.execPath, ENTRY, "init"],
    { cwd },
  );
  const asked = [];
  let screen = "";
  child.stdout.on("data", (chunk) => {
    screen += chunk;
    const question = [...stripVTControlCharacters(screen).matchAll(/◆ +(.*\?)[^└]*└/g)].at(-1)?.[1];
    if (!question || asked.includes(question)) return;
    asked.push(question);
    child.stdin.write(/claude.code/i.test(question) ? "y" : "n");
  });
  expect(await once(child, "close")).toEqual([0, null]);
  expect(asked.join()).toMatch(/Set up claude-code\?,Set up codex\?.*embedding model.*history of Claude Code/);
  expect(screen).toMatch(/100% 2 imported.*Doctor.*From your own history.*port 6543/s);
  expect(world.read(".codex/config.toml")).toBe("");

  const turn = await new ClaudeCode(world).run({ cwd, prompt: "Which port does the staging database listen on?" });
  expect(turn.requests[0].text).toContain("listens on port 6543");
});
