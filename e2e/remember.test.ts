import { expect, test } from "vitest";
import { createWorld, HOSTS } from "./harness/index.js";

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
