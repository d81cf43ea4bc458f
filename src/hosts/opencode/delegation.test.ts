import { expect, onTestFinished, test, vi } from "vitest";
import { agentRig, task } from "../../../test/support/agents.js";
import { isAtWork } from "../../features/delegation/background-tasks.js";
import { RUNS } from "../../features/delegation/tasks.js";
import { BACKGROUND_TOOLS } from "./delegation.js";

/** The three tools beside the hooks, on an OpenCode whose sessions answer when the test says so. */
async function tools(config = {}, id = "s1") {
  const rig = await agentRig({ host: "opencode", config });
  onTestFinished(() => RUNS.clear());
  const project = rig.cortex.projects.open(rig.root);
  const running = new Map();
  const transcripts = new Map();
  let serial = 0;
  const sessions = {
    create: vi.fn(async () => `t${++serial}`),
    prompt: ({ session }) => new Promise((resolve, reject) => running.set(session, { resolve, reject })),
    abort: vi.fn(async (id) => running.get(id)?.resolve({ messages: [] })),
    read: async (id) => transcripts.get(id) ?? { busy: running.has(id), messages: [] },
    wake: vi.fn(async () => {}),
  };
  const context = {
    project,
    sessions,
    session: { id },
    useMainState: rig.useMainState,
    ask: vi.fn(),
    signal: new AbortController().signal,
  };
  const call = (name, args, callId?) => {
    const tool = BACKGROUND_TOOLS.find((candidate) => candidate.name === `background_${name}`);
    return tool.run(tool.input.parse(args), { ...context, callId });
  };
  const start = async (more = {}) => {
    const args = { description: "d", prompt: "p", subagent_type: "explore", ...more };
    const asked = task("explore", { name: "background_task", background: true, args });
    const returned = (result) => rig.send("PostToolUse", { call: asked, output: "", ...result });
    await rig.send("PreToolUse", { call: asked });
    try {
      await returned({ failed: false, subagent: (await call("task", args, asked.id)).metadata.sessionId });
    } catch (error) {
      await returned({ failed: true });
      throw error;
    }
  };
  const notice = async (backgroundTasks) =>
    (await rig.send("Stop", { reply: "Waiting.", backgroundTasks })).continue?.prompt;
  const end = async (id, reply) => {
    transcripts.set(id, {
      busy: false,
      messages: [
        { role: "user", text: "p", tools: [] },
        { role: "assistant", text: "", tools: [], ...reply },
      ],
    });
    running.get(id).resolve(transcripts.get(id));
    return call("output", { task_id: id, block: true });
  };
  return { rig, notice, context, sessions, running, call, start, end };
}

test("tasks start in order within the cap, and the parent is woken by a failure and by the last", async () => {
  const { sessions, running, start, end, call } = await tools({ delegation: { max_concurrency: 1 } });
  for (let count = 0; count < 3; count++) await start();
  expect([[...running.keys()], await call("output", { task_id: "t2" })]).toEqual([["t1"], "Task t2 is queued."]);
  expect(await call("output", { task_id: "t1", block: true, timeout: 1 })).toContain("is running");
  expect(await end("t1", { text: "one" })).toBe("Task t1 is completed:\none");
  expect([[...running.keys()], sessions.wake.mock.calls.length]).toEqual([["t1", "t2"], 0]);
  expect(await end("t2", { error: "quota" })).toBe("Task t2 failed: quota");
  running.get("t3").reject(new Error("no such model"));
  expect(await call("output", { task_id: "t3", block: true })).toBe("Task t3 failed: no such model");
  expect(sessions.wake).toHaveBeenCalledTimes(2);
});

test("a conversation is at work until its last task has woken the parent, however long that takes", async () => {
  const { sessions, start, end } = await tools({}, "patient");
  const waking = [];
  sessions.wake.mockImplementation(() => new Promise((done) => waking.push(done)));
  await start();
  await end("t1", { text: "one" });
  await vi.waitUntil(() => waking.length > 0, 30_000);
  expect([isAtWork("patient"), isAtWork("another")]).toEqual([true, false]);
  waking[0]();
  await vi.waitUntil(() => !isAtWork("patient"), 30_000);
});

test("cancelling all starts nothing that was queued and wakes nobody", async () => {
  const { sessions, running, start, call } = await tools({ delegation: { max_concurrency: 1 } });
  await start();
  await start();
  await expect(start({ task_id: "t1" })).rejects.toThrow("has not ended");
  await expect(call("cancel", {})).rejects.toThrow("Give task_id");
  expect(await call("cancel", { all: true })).toBe("Cancelled t1, t2.");
  expect(await call("output", { task_id: "t2", block: true })).toContain("was cancelled");
  expect([[...running.keys()], sessions.wake.mock.calls]).toEqual([["t1"], []]);
});

test("the user's permission rules come first, and the queue is bounded", async () => {
  const { context, sessions, start, call } = await tools();
  context.ask.mockRejectedValueOnce(new Error("denied"));
  await expect(start()).rejects.toThrow("denied");
  expect(sessions.create).not.toHaveBeenCalled();
  for (let count = 0; count < 50; count++) await start();
  await expect(start()).rejects.toThrow("50 background tasks are unfinished");
  await call("cancel", { all: true });
});

test("the notice and the tools agree on a task that could not start, and on one that was not resumed", async () => {
  const { running, start, end, call, notice } = await tools();
  await start();
  await start();
  await expect(start({ task_id: "t2" })).rejects.toThrow("has not ended");
  running.get("t1").reject(new Error("no such model"));
  await call("output", { task_id: "t1", block: true });
  expect(await notice(1)).toContain('t1 "Job" failed: no such model');
  await end("t2", { text: "two" });
  expect(await notice(0)).toContain('t2 "Job" completed');
});

test("a queued task is not taken for lost while it waits, but is after a restart of the runtime", async () => {
  const { rig, start, call, notice } = await tools({ delegation: { max_concurrency: 1 } });
  await start();
  await start();
  expect(await notice(0)).toBeUndefined();
  await rig.restart();
  RUNS.clear();
  expect(await call("output", { task_id: "t1" })).toContain("is running");
  expect(await notice(0)).toContain('t2 "Job" failed: It ended without a reply');
  expect(await call("output", { task_id: "t2" })).toContain("never started");
});

test("a task whose call the hooks missed still runs, and a cancelled one is left out of the notice", async () => {
  const { start, end, call, notice } = await tools();
  await call("task", { description: "Unseen", prompt: "p", subagent_type: "explore" }, "missed");
  await start();
  expect(await call("cancel", { task_id: "t2" })).toBe("Cancelled t2.");
  expect(await call("cancel", { task_id: "t2" })).toBe("Task t2 has already ended.");
  await end("t1", { text: "one" });
  expect(await notice(0)).toMatch(/\.\nt1 "Unseen" completed: [^\n]*\n<\//);
});
