import { expect, test } from "vitest";
import { ClaudeCode, Codex, createWorld, HOSTS, mcp, OpenCode, shell, todos, write } from "./harness/index.js";

test("work that is cut off in Claude Code resumes in OpenCode and in Codex", async () => {
  const world = await createWorld();
  const [claude, opencode, codex] = [new ClaudeCode(world), new OpenCode(world), new Codex(world)];
  for (const host of [claude, opencode, codex]) await host.setup();
  const cwd = world.repo("shop");

  const cutOff = await claude.run({
    cwd,
    prompt: "Move the invoice module to the ledger API",
    mayFail: true,
    script: [
      todos({ "port the schema": "completed", "port the webhooks": "pending" }),
      write("invoice.ts", "export {};\n"),
      { status: 400, error: { message: "Your credit balance is too low" } },
    ],
  });
  expect(cutOff.code).not.toBe(0);
  world.write(`${cwd}/later.md`, "written after the session ended");

  const told =
    /Objective: Move the invoice module[^<]*Open todos: port the webhooks[^<]*invoice\.ts[^<]*since: later\.md/;
  expect((await opencode.run({ cwd, prompt: "go on" })).requests[0].text).toMatch(told);
  const script = [
    mcp("cortex", "cortex_handoff", { action: "accept" }),
    mcp("cortex", "cortex_handoff", { action: "close" }),
    "Done.",
  ];
  const resumed = await codex.run({ cwd, prompt: "go on", script });
  expect(resumed.requests[0].text).toMatch(told);
  expect(resumed.last.results.join()).toContain("port the schema (declared)");
  expect((await claude.run({ cwd, prompt: "go on" })).last.text).not.toContain("Open todos");
});

test("a proposed rule does nothing until a person approves it, and then blocks in every host", async () => {
  const world = await createWorld();
  const hosts = HOSTS.map(({ drive }) => drive(world));
  for (const host of hosts) await host.setup();
  const cwd = world.repo("shop", { "sub/keep": "" });

  const proposed = await hosts[0].run({
    cwd,
    prompt: "propose our rules",
    script: [
      mcp("cortex", "cortex_propose", { kind: "rule", path: "generated/**", reason: "Edit the schema instead." }),
      mcp("cortex", "cortex_propose", { kind: "rule", command: "touch", reason: "No empty files." }),
      shell("cortex review approve c1"),
      write("generated/early.ts", "// allowed\n"),
    ],
  });
  expect(proposed.last.results.join()).toContain('Only a person may run "cortex review"');
  expect(world.read(`${cwd}/generated/early.ts`)).toBe("// allowed\n");

  const pending = JSON.parse((await world.cortex(["review", "--json"], { cwd })).stdout);
  for (const { id } of pending) expect((await world.cortex(["review", "approve", `c${id}`], { cwd })).code).toBe(0);
  for (const host of hosts) {
    const script = [
      write("generated/late.ts", "// refused\n"),
      shell("cd sub && touch made"),
      shell("echo touch-$((1+1))"),
    ];
    const { results } = (await host.run({ cwd, prompt: "try", script })).last;
    expect(results, host.name).toEqual(
      [/rule c\d+.*Edit the schema instead/, /rule c\d+.*No empty files/, /touch-2/].map((text) =>
        expect.stringMatching(text),
      ),
    );
    expect([world.read(`${cwd}/generated/late.ts`), world.read(`${cwd}/sub/made`)]).toEqual([undefined, undefined]);
  }
});
