import { describe, expect, test } from "vitest";
import { ClaudeCode, Copilot, createWorld, OpenCode, Pi } from "./harness/index.js";

describe.each([
  { label: "claude-code", Host: ClaudeCode, ready: /for shortcuts/, remember: "/cortex:remember" },
  { label: "opencode", Host: OpenCode, ready: /Ask anything/, remember: "/remember" },
  { label: "copilot", Host: Copilot, ready: /scripted/, remember: "$remember" },
  { label: "pi", Host: Pi, ready: /scripted/, remember: "/remember" },
])("$label's terminal interface", ({ Host, ready, remember }) => {
  test("shows the ids of what was recalled, and of what a command and an instruction saved", async () => {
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
    await terminal.shows(/(?:Nothing more to do\.[\s\S]*){2}/);
    await terminal.submit("Never run npm");
    await terminal.shows(/remembered.*#4[\s\S]*review/);
    const activity = JSON.parse((await world.cortex(["activity", "--json"], { cwd })).stdout);
    expect(activity.totals.saves).toBe(4);
    expect(activity.memories.map(({ id, times }) => `${id}: ${times}`).sort()).toEqual(["1: 1", "2: 1"]);
  });
});
