import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { afterEach, describe, expect, it, vi } from "vitest";
import { hookRig } from "../../../test/support/hooks.js";
import { KEEP_NOTHING } from "../../config/capture.js";
import { configSchema } from "../../config/schema.js";
import { stopContinuationGuard } from "../../features/continuation/stop-continuation-guard.js";
import { jsonLog } from "../../system/log.js";
import { runPipeline } from "../run.js";
import { reportProgress } from "../session/progress.js";
import { CONTINUATION_MARK } from "../session/prompt.js";
import { sessionTracker } from "../session/tracker.js";
import { MemoryState } from "../state.js";
import { arbiter } from "./arbiter.js";

/** A hook that never has enough. */
const greedy = (name) => {
  const ask = () => ({ type: "continue", prompt: `${name} wants more` });
  return { name, tier: "core", summary: "", on: { Stop: ask, ModelError: ask } };
};
const HOOKS = [sessionTracker, arbiter, stopContinuationGuard, greedy("a"), greedy("b")];
const edit = (after, failed = false) => ({
  call: {
    kind: "change",
    id: "c",
    name: "Edit",
    args: {},
    changes: [{ path: "/f", op: "modify", edits: [{ before: "", after }] }],
  },
  output: "",
  failed,
});
const shell = { call: { kind: "shell", id: "c", name: "Bash", args: {}, command: "make" } };

/** How many stops in a row are continued, with `work` done in each turn. */
async function nudges({ send }, work = (_turn) => undefined, session = {}) {
  let count = 0;
  while (count < 200 && (await send("Stop", { reply: "Done." }, session)).continue) await work(count++);
  return count;
}

afterEach(() => vi.useRealTimers());

describe("the arbiter", () => {
  it("sends one prompt for all that ask", async () => {
    const { send } = await hookRig(HOOKS);
    expect((await send("Stop", { reply: "" })).continue.prompt).toMatch(
      /^\[Cortex continuation] a wants more\n\nb wants/,
    );
  });

  it("gives up after 3 nudges without progress, says so once, and starts afresh at the user's prompt", async () => {
    const rig = await hookRig(HOOKS);
    for (let turn = 0; turn < 3; turn++) {
      expect((await rig.send("Stop", { reply: `reply ${turn}` })).continue).toBeDefined();
      await rig.restart();
    }
    expect(await rig.send("Stop", { reply: "" })).toEqual({ notify: [expect.stringContaining("changed no todo")] });
    expect(await rig.send("Stop", { reply: "" })).toEqual({});
    await rig.send("Message", { text: "go on" });
    expect(await nudges(rig)).toBe(3);
  });

  it.each([
    ["new edits", 8, (rig, turn) => rig.send("PostToolUse", edit(`v${turn}`))],
    ["a sub-agent's edits", 8, (rig, turn) => rig.send("PostToolUse", edit(`v${turn}`), { subagent: "x" })],
    ["finished todos", 8, (rig, turn) => rig.send("Todos", { item: { id: `${turn}`, status: "completed" } })],
    ["failed edits", 3, (rig, turn) => rig.send("PostToolUse", edit(`v${turn}`, true))],
    ["edits that change nothing", 3, (rig) => rig.send("PostToolUse", edit(""))],
    ["an edit and its undoing", 5, (rig, turn) => rig.send("PostToolUse", edit(`v${turn % 2}`))],
    ["the same todo list", 4, (rig) => rig.send("Todos", { todos: [{ text: "x", status: "pending" }] })],
    ["shell commands that change nothing", 3, (rig) => rig.send("PreToolUse", shell)],
  ])("with %s in each turn, continues %i times of 8", async (_name, expected, work) => {
    const rig = await hookRig(HOOKS, { config: { continuation: { max_turns: 8 } } });
    expect(await nudges(rig, (turn) => work(rig, turn))).toBe(expected);
  });

  it("counts a file that a shell command changed", async () => {
    const rig = await hookRig(HOOKS, { config: { continuation: { max_turns: 5 } } });
    const work = async (turn) => {
      await rig.send("PreToolUse", shell, {}, { env: { PATH: process.env.PATH } });
      writeFileSync(join(rig.root, "made.txt"), `${turn}`);
    };
    const send = (type, payload) => rig.send(type, payload, {}, { env: { PATH: process.env.PATH } });
    expect(await nudges({ send }, work)).toBe(5);
  });

  it("counts what another hook reports", async () => {
    let ticked = 0;
    const plan = {
      name: "plan",
      tier: "core",
      summary: "",
      on: { Stop: (_e, context) => reportProgress(context, ticked) },
    };
    const rig = await hookRig([...HOOKS, plan]);
    expect(await nudges(rig, (turn) => (ticked = Math.min(turn + 1, 4)))).toBe(4 + 3);
  });

  it("ends at the budget of time and of tokens", async () => {
    vi.useFakeTimers({ toFake: ["Date"] });
    const rig = await hookRig(HOOKS, { config: { continuation: { max_minutes: 50, max_tokens: 1000 } } });
    const slow = async (turn) => {
      vi.advanceTimersByTime(10 * 60_000);
      await rig.send("PostToolUse", edit(`slow ${turn}`));
    };
    expect(await nudges(rig, slow)).toBe(5);
    await rig.send("Message", { text: "again" });
    expect(await nudges(rig, (turn) => rig.send("PostToolUse", edit(`${turn}`), { usage: { tokens: 250 } }))).toBe(4);
  });

  it.each([
    ["Which database should I use?", false],
    ["Two ways.\n\n**Shall I go on?** Tell me.", false],
    ["Which one?\n1. SQLite\n2. PostgreSQL", false],
    ["どちらにしますか？", false],
    ["I tried.\n**BLOCKED:** no credentials", false],
    ["- Done: 2\n- Blocked: none", true],
    ["Why did it fail? A typo.\n\nThat is fixed.", true],
    ["See https://example.com/?q=1 and `a ? b : c`", true],
    ["Now:\n```\nok?\nBLOCKED: x\n```", true],
  ])("after the reply %j, continues: %s", async (reply, continues) => {
    const { send } = await hookRig(HOOKS);
    expect("continue" in (await send("Stop", { reply }))).toBe(continues);
  });

  it("is silent after an item is declared blocked, until the user answers", async () => {
    const rig = await hookRig(HOOKS);
    const todos = [{ text: "BLOCKED: deploy, needs a key", status: "pending" }];
    await rig.send("Todos", { todos });
    expect(await nudges(rig)).toBe(0);
    await rig.send("Message", { text: "skip that" });
    await rig.send("Todos", { todos });
    expect(await nudges(rig)).toBe(3);
  });

  it("sends one prompt for a failed request and the stop that follows it", async () => {
    const { send } = await hookRig(HOOKS);
    expect((await send("ModelError", { message: "429", retrying: false })).continue).toBeDefined();
    expect(await send("Stop", { reply: "" })).toEqual({});
    await send("Message", { text: "retry", synthetic: true });
    expect((await send("Stop", { reply: "ok" })).continue).toBeDefined();
  });
});

it("no sequence of events gets more nudges than the budget, a 4th without progress, or one after a stop", async () => {
  let fresh = 0;
  const steps = {
    stop: () => ["Stop", { reply: `reply ${fresh++}` }],
    error: () => ["ModelError", { message: "overloaded", retrying: fresh++ % 2 === 0 }],
    edit: () => ["PostToolUse", edit(`v${fresh++}`)],
    todo: () => ["Todos", { todos: [{ text: `t${fresh++}`, status: "pending" }] }],
    failedEdit: () => ["PostToolUse", edit(`v${fresh++}`, true)],
    synthetic: () => ["Message", { text: "/ralph-loop more", synthetic: true }],
    echo: () => ["Message", { text: `${CONTINUATION_MARK} more` }],
    request: () => ["Params", {}],
    compact: () => ["PostCompact", {}],
    resume: () => ["SessionStart", { source: "resume" }],
    end: () => ["SessionEnd", {}],
    abort: () => ["Stop", { reply: "", aborted: true }],
    user: () => ["Message", { text: "go on" }],
    off: () => ["Message", { text: "/stop-continuation" }],
  };
  const weights = { stop: 600, edit: 300, abort: 1, user: 2, off: 1 };
  const kind = fc.oneof(
    ...Object.keys(steps).map((name) => ({ arbitrary: fc.constant(name), weight: weights[name] ?? 40 })),
  );
  const step = fc.record({ kind, subagent: fc.constantFrom(undefined, undefined, "a", "b"), restart: fc.boolean() });
  const log = jsonLog(() => undefined);
  let most = 0;

  await fc.assert(
    fc.asyncProperty(
      fc.array(step, { maxLength: 800, size: "max" }),
      fc.constantFrom(0, 5, 50, 150),
      async (sequence, max_turns) => {
        const config = configSchema.parse({ continuation: { max_turns } });
        const states = { main: new MemoryState(), a: new MemoryState(), b: new MemoryState() };
        let [total, idle, aborted, off] = [0, {}, false, false];
        for (const { kind, subagent, restart } of sequence) {
          const agent = subagent ?? "main";
          if (restart) {
            const stored = new Map(states[agent].changed);
            states[agent] = new MemoryState(stored);
            for (const entry of stored) states[agent].changed.set(...entry);
          }
          const [type, payload] = steps[kind]();
          const event = { type, session: { host: "codex", id: "s", cwd: "/", subagent }, ...payload };
          const context = {
            config,
            state: states[agent],
            mainState: states.main,
            can: () => true,
            keeps: KEEP_NOTHING,
            log,
          };
          const granted = (await runPipeline(HOOKS, event, context)).effects.filter(({ type }) => type === "continue");

          if (!subagent && (kind === "user" || kind === "off")) [total, idle, aborted] = [0, {}, false];
          if (kind === "edit" || kind === "todo") idle = { ...idle, main: 0, [agent]: 0 };
          aborted ||= !subagent && kind === "abort";
          off ||= !subagent && kind === "off";
          if (granted.length === 0) continue;
          idle[agent] = (idle[agent] ?? 0) + granted.length;
          total += granted.length;
          most = Math.max(most, total);
          expect({ aborted, off, one: granted.length === 1 }).toEqual({ aborted: false, off: false, one: true });
          expect(idle[agent]).toBeLessThanOrEqual(3);
          expect(total).toBeLessThanOrEqual(max_turns);
        }
      },
    ),
    { numRuns: 60 },
  );
  // The sequences do reach long runs, and no setting allows one of 165.
  expect(most).toBeGreaterThan(15);
  expect(configSchema.safeParse({ continuation: { max_turns: 151 } }).success).toBe(false);
}, 60_000);
