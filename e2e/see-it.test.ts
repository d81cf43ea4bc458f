import { describe, expect, test } from "vitest";
import { ClaudeCode, Codex, createWorld, OpenCode, OpenCodeServer, write } from "./harness/index.js";

describe.each([
  { label: "claude-code", Host: ClaudeCode, ready: /for shortcuts/, remember: "/cortex:remember" },
  { label: "opencode", Host: OpenCode, ready: /Ask anything/, remember: "/remember" },
])("$label's terminal interface", ({ Host, ready, remember }) => {
  test("shows the ids of what was recalled, and runs a memory command", async () => {
    const world = await createWorld();
    const host = new Host(world);
    await host.setup();
    const cwd = world.repo("shop");
    await world.cortex(["save", "Package manager", "We use pnpm", "--type", "constraint"], { cwd });
    await world.cortex(["save", "Rounding", "The invoice exporter rounds currency amounts half to even."], { cwd });

    const terminal = await host.interactive(cwd);
    await terminal.shows(ready);
    await terminal.submit("How does the invoice exporter round currency amounts?");
    await terminal.shows(/Cortex: recalled #1\b[\s\S]*#2\b/);
    await terminal.shows("Nothing more to do.");
    expect(world.model.requests.map(({ text }) => text).join()).not.toContain("Cortex: recalled");

    await terminal.submit(`${remember} staging listens on 8443`);
    await terminal.shows(/remembered.*#3/);
    const activity = JSON.parse((await world.cortex(["activity", "--json"], { cwd })).stdout);
    expect(activity.totals.saves).toBe(3);
    expect(activity.memories.map(({ id, times }) => `${id}: ${times}`).sort()).toEqual(["1: 1", "2: 1"]);
  });
});

test("work without todos moves between hosts, and the memory commands work in each", async () => {
  const world = await createWorld();
  const [claude, codex, opencode] = [new ClaudeCode(world), new Codex(world), new OpenCodeServer(world)];
  opencode.quietMs = 500;
  for (const host of [claude, codex, opencode]) await host.setup();
  const cwd = world.repo("shop");
  const [objective, left] = [
    "Move the invoice module to the ledger API",
    "Routes and webhooks remain; a view deadlocks",
  ];

  const first = await opencode.run({ cwd, prompt: objective, script: ["There are two approaches. Which one?"] });
  const script = [write("invoice.ts", "export {};\n"), left];
  await opencode.run({ cwd, resume: first.sessionId, prompt: "yes, but use the second approach", script });

  const prompt = "continue where we left off";
  const second = await codex.run({ cwd, prompt, script: [write("routes.ts", "export {};\n"), "Webhooks remain."] });
  expect(second.requests[0].text).toContain(`Objective: ${objective}\nLast reply: ${left}\nIt changed: invoice.ts`);
  const handed = await codex.run({ cwd, resume: second.sessionId, prompt: "$handoff port the webhooks" });
  expect(handed.last.text).toMatch(/saved the objective, todos and files as h\d/);

  const third = await claude.run({ cwd, prompt: "/recall invoice ledger" });
  expect(third.last.text).toContain(
    `Objective: ${objective}\nNext step: port the webhooks\nLast reply: Webhooks remain.`,
  );
  expect(third.last.text).toMatch(/The user's \/recall asks[\s\S]*\[s\d/);
  const commands = await opencode.api(cwd, "GET", "/command");
  expect(commands.map(({ name }) => name)).toEqual(expect.arrayContaining(["remember", "forget", "recall", "handoff"]));
});
