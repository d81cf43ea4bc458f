import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import {
  createWorld,
  HOSTS,
  OpenCodeServer,
  shell,
  subagent,
  summariser,
  task,
  todos,
  write,
} from "./harness/index.js";

async function start(drive, { files = {}, config = {} } = {}) {
  const world = await createWorld({ config });
  const cwd = world.repo("app", files);
  const host = drive(world);
  // The todo tools come from this alone.
  await host.setup();
  // Claude Code and OpenCode list the commands; Codex's prompt takes them with a dollar sign.
  const command = (text) => `${host.name === "codex" ? "$" : "/"}${text}`;
  return { world, cwd, host, command };
}

describe.each(HOSTS)("session hooks on $label", ({ label, drive }) => {
  test("ulw with an open todo is pulled back, three idle times at most, and not after /stop-continuation", async () => {
    const { world, cwd, host, command } = await start(drive);
    if (label === "opencode") host.config.provider.scripted.models.m1.reasoning = true;

    const first = await host.run({
      cwd,
      prompt: "ulw fix the login bug",
      script: [
        todos({ "find the cause": "completed", "write the fix": "pending" }),
        "That should be enough.",
        write("login.txt", "fixed\n"),
        todos({ "find the cause": "completed", "write the fix": "completed" }),
        "The login is fixed.",
      ],
    });
    expect(first.requests[0].text).toContain("Ultrawork mode is on");
    if (label === "opencode") expect(first.requests.map(({ effort }) => effort)).toEqual(Array(5).fill("high"));
    expect(first.requests[2].text).toContain("- [pending] write the fix");
    expect(first.requests).toHaveLength(5);
    expect(world.read(join(cwd, "login.txt"))).toBe("fixed\n");

    const resume = first.sessionId;
    const list = { "find the cause": "completed", "write the fix": "completed", "add a test": "pending" };
    const idle = await host.run({
      cwd,
      resume,
      prompt: "add a test too",
      script: [todos(list), "Soon.", "Later.", "Yes.", "No."],
    });
    // The list, the first stop, and three nudges.
    expect(idle.requests).toHaveLength(5);

    const stopped = await host.run({ cwd, resume, prompt: command("stop-continuation"), script: ["It is off."] });
    expect(stopped.requests).toHaveLength(1);
    expect(stopped.last.text).toContain("turned automatic continuation off");
  });

  test("a ralph loop waits at a question, runs until its promise, and can be cancelled", async () => {
    const { cwd, host, command } = await start(drive);
    const asked = await host.run({
      cwd,
      prompt: command("ralph-loop paint the fence"),
      script: ["One coat.", "Which colour?"],
    });
    expect(asked.requests).toHaveLength(2);
    expect(asked.last.text).toMatch(/Iteration 2 of 51[\s\S]*paint the fence/);

    const done = await host.run({
      cwd,
      resume: asked.sessionId,
      prompt: "green",
      script: ["Two coats.", "<promise>DONE</promise>"],
    });
    expect(done.requests).toHaveLength(2);

    const verified = await host.run({
      cwd,
      prompt: command("ulw-loop mow the lawn"),
      script: ["<promise>DONE</promise>", task("inspect the grass"), "It holds."],
      branches: [subagent("inspect the grass", ["<promise>VERIFIED</promise>"])],
    });
    expect(verified.requests[1].text).toMatch(/Ultrawork mode is on[\s\S]*needs an independent check/);
    expect(verified.requests).toHaveLength(3);

    const paused = await host.run({ cwd, prompt: command("ralph-loop rake the leaves"), script: ["BLOCKED: no rake"] });
    const cancelled = await host.run({
      cwd,
      resume: paused.sessionId,
      prompt: command("cancel-ralph"),
      script: ["Yes."],
    });
    expect(cancelled.requests).toHaveLength(1);
    expect(cancelled.last.text).toContain("the loop is cancelled");
  });

  test("todos, the user's constraints and the memory brief survive a compaction", async () => {
    const { world, cwd, host } = await start(drive);
    await world.cortex(["save", "Deploys use the quince pipeline", "Decided in March.", "--type", "decision"], { cwd });
    const turn = await host.run({
      cwd,
      prompt: "Tidy the billing code. Never touch the ledger table.",
      script: [
        todos({ "rename the invoice class": "pending" }),
        shell("true"),
        shell("true"),
        { calls: [shell("true")], tokens: 990_000 },
        "BLOCKED: that is all for now",
      ],
      branches: [summariser(["A summary that forgot everything.", "A summary that forgot everything."])],
    });
    const asked = turn.allRequests.find(({ branch }) => branch === "summariser");
    if (label !== "codex") expect(asked.text).toContain("every constraint or preference");
    const after = turn.requests[4].text;
    expect(after).toContain("A summary that forgot everything.");
    expect(after).toContain("- [pending] rename the invoice class");
    expect(after).toContain('- "Never touch the ledger table."');
    expect(after).toContain("quince pipeline");
  });

  test("Claude Code's hooks and commands run once, and the model hears that its window is filling", async () => {
    const hook = (matcher, command) => [{ matcher, hooks: [{ type: "command", command }] }];
    const ask = JSON.stringify({ hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision: "ask" } });
    const hooks = {
      // OpenCode waits for a hook that takes longer than Cortex's own deadline.
      UserPromptSubmit: hook("", `sleep ${label === "opencode" ? 2 : 0}; echo the moon is full`),
      PreToolUse: hook(
        "Bash",
        `case $(cat) in *forbidden*) echo not that one >&2; exit 2;; *doubtful*) echo '${ask}';; esac`,
      ),
      PostToolUse: hook("Edit|Write", 'echo "linted $FILE" >> "$CLAUDE_PROJECT_DIR/lint.log"'),
      Stop: hook("", `grep -q '"stop_hook_active":true' || { echo run the tests >&2; exit 2; }`),
    };
    const files = {
      ".claude/settings.json": JSON.stringify({ hooks }),
      ".claude/commands/greet.md": "Say hello to $ARGUMENTS.",
    };
    const config = { profile: "strict", compaction: { warn_at: 0.1 } };
    const { world, cwd, host } = await start(drive, { files, config });
    expect((await world.cortex(["trust", "--yes"], { cwd })).code).toBe(0);

    const full = (call) => ({ calls: [call], tokens: 120_000 });
    const turn = await host.run({
      cwd,
      prompt: "/greet Ada",
      script: [
        shell("touch forbidden"),
        shell("touch doubtful"),
        full(write("a b.txt", "x\n")),
        full(shell("true")),
        "Done.",
        "Tested.",
      ],
    });
    expect(turn.requests[0].text).toContain("Say hello to Ada.");
    expect(turn.last.text.split("the moon is full")).toHaveLength(2);
    expect(turn.requests[1].results[0]).toContain("not that one");
    expect(["forbidden", "doubtful"].filter((name) => existsSync(join(cwd, name)))).toEqual([]);
    // Claude Code, which runs them itself, has no FILE.
    expect(world.read(join(cwd, "lint.log"))).toBe(`linted ${label === "claude-code" ? "" : join(cwd, "a b.txt")}\n`);
    expect(turn.requests).toHaveLength(6);
    expect(turn.last.text).toContain("run the tests");
    expect(turn.last.text).toMatch(/The context window is \d+% full/);
  });
});

test("a long-lived OpenCode thinks when asked, compacts early and notifies when idle", async () => {
  const config = { profile: "strict", notification: { command: ["sh", "-c", 'echo "$1" >> notified'] } };
  const { world, cwd, host } = await start((made) => new OpenCodeServer(made), { config });
  host.config.provider.scripted.models.m1.reasoning = true;
  const turn = await host.run({
    cwd,
    prompt: "think about the cache",
    // 80% of the window, where the host itself would not yet compact.
    script: [{ calls: [shell("true")], tokens: 160_000 }, shell("true"), shell("true"), "Done."],
    branches: [summariser(["The story so far."])],
  });
  expect(turn.requests[0].effort).toBe("high");
  expect(turn.last.text).toContain("The story so far.");
  expect(turn.allRequests.filter(({ branch }) => branch === "summariser")).toHaveLength(1);
  await expect.poll(() => world.read("notified"), { timeout: 30_000 }).toBe("The agent has finished.\n");
});
