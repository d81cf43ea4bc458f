import { expect, test } from "vitest";
import { ClaudeCode, Codex, createWorld, HOSTS, mcp, OpenCode, shell } from "./harness/index.js";

test("a correction typed in Claude Code is known in Codex, is approved as a rule, and blocks in OpenCode", async () => {
  const world = await createWorld();
  const [claude, codex, opencode] = [new ClaudeCode(world), new Codex(world), new OpenCode(world)];
  for (const host of [claude, codex, opencode]) await host.setup();
  const cwd = world.repo("shop");

  const script = [
    mcp("cortex", "cortex_save", { title: "Tabs", content: "Indent with tabs", scope: "global" }),
    "Noted.",
  ];
  await claude.run({ cwd, prompt: "Use pnpm, never npm", script });
  const known = await codex.run({ cwd, prompt: "add lodash", script: [shell("npm init -y"), "Done."] });
  expect(known.requests[0].text).toMatch(/stated preferences[^<]*\[#1 [\d-]{10} preference] Use pnpm, never npm/);
  expect(known.requests[0].text).not.toContain("Indent with tabs");

  const { stdout } = await world.cortex(["review"], { cwd });
  expect(stdout).toMatch(/c1 rule.*never run "npm"\n +Would have blocked 1 of 1 recorded actions:\n.*npm init -y/);
  expect(stdout).toMatch(/c2 memory.*in all your projects: Indent with tabs/);
  for (const id of ["c1", "c2"]) await world.cortex(["review", "approve", id], { cwd });
  const blocked = await opencode.run({
    cwd,
    prompt: "Always answer briefly.",
    script: [shell("npm --version"), "Done."],
  });
  expect(blocked.requests[0].text).toContain("Indent with tabs");
  expect(blocked.last.results.join()).toMatch(/rule c1.*Use pnpm, never npm/);
  const prompts = JSON.parse((await world.cortex(["list", "--sources", "--json"], { cwd })).stdout);
  expect(prompts.filter(({ content }) => content.includes("answer briefly"))).toHaveLength(1);
});

test.each(HOSTS)("$label has the user's imported files once, whoever loads them", async ({ drive }) => {
  const world = await createWorld();
  const host = drive(world);
  await host.setup();
  const cwd = world.repo("shop");
  const notes = `${world.home}/.claude/projects/${cwd.replace(/[^a-zA-Z0-9]/g, "-")}/memory`;
  const files = [
    world.write(`${world.home}/.claude/CLAUDE.md`, "- Spell colour with a u\n"),
    world.write(`${world.home}/.codex/AGENTS.md`, "- Sign off as Heron\n"),
    world.write(`${notes}/MEMORY.md`, "The staging database listens on port 6543\n"),
  ];
  expect((await world.cortex(["import", ...files], { cwd })).stdout).toContain("Imported 3");
  const { text } = (await host.run({ cwd, prompt: "Which port does the staging database listen on?" })).requests[0];
  const times = ["colour with a u", "off as Heron", "port 6543"].map((words) => text.split(words).length - 1);
  expect(times).toEqual([1, 1, 1]);
});
