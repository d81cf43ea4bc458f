import { randomUUID } from "node:crypto";
import { expect, test, vi } from "vitest";
import { configSchema } from "../../config/schema.js";
import { agentsExtension } from "./agents.js";

/** The three tools, on an OpenCode whose sessions answer when the test says so. */
function tools(settings = {}) {
  const project = { config: configSchema.parse(settings) };
  const running = new Map();
  const transcripts = new Map();
  let serial = 0;
  const sessions = {
    create: vi.fn(async () => `s${++serial}`),
    prompt: ({ session }) => new Promise((resolve, reject) => running.set(session, { resolve, reject })),
    abort: vi.fn(async (id) => running.get(id)?.resolve({ messages: [] })),
    read: async (id) => transcripts.get(id) ?? { busy: running.has(id), messages: [] },
    wake: vi.fn(async () => {}),
  };
  const context = {
    project,
    sessions,
    session: { id: randomUUID() },
    ask: vi.fn(),
    signal: new AbortController().signal,
  };
  const call = (name, args) => {
    const tool = agentsExtension(project, undefined).tools.find((candidate) => candidate.name === `background_${name}`);
    return tool.run(tool.input.parse(args), context);
  };
  const start = (more = {}) => call("task", { description: "d", prompt: "p", subagent_type: "explore", ...more });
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
  return { context, sessions, running, call, start, end };
}

test("tasks start in order within the cap, and the parent is woken by a failure and by the last", async () => {
  const { sessions, running, start, end, call } = tools({ delegation: { max_concurrency: 1 } });
  for (let count = 0; count < 3; count++) await start();
  expect([[...running.keys()], await call("output", { task_id: "s2" })]).toEqual([["s1"], "Task s2 is queued."]);
  expect(await call("output", { task_id: "s1", block: true, timeout: 1 })).toContain("is running");
  expect(await end("s1", { text: "one" })).toBe("Task s1 is completed:\none");
  expect([[...running.keys()], sessions.wake.mock.calls.length]).toEqual([["s1", "s2"], 0]);
  expect(await end("s2", { error: "quota" })).toBe("Task s2 failed: quota");
  running.get("s3").reject(new Error("no such model"));
  expect(await call("output", { task_id: "s3", block: true })).toBe("Task s3 failed: no such model");
  expect(sessions.wake).toHaveBeenCalledTimes(2);
});

test("cancelling all starts nothing that was queued and wakes nobody", async () => {
  const { sessions, running, start, call } = tools({ delegation: { max_concurrency: 1 } });
  await start();
  await start();
  await expect(start({ task_id: "s1" })).rejects.toThrow("has not ended");
  await expect(call("cancel", {})).rejects.toThrow("Give task_id");
  expect(await call("cancel", { all: true })).toBe("Cancelled s1, s2.");
  expect(await call("output", { task_id: "s2", block: true })).toContain("was cancelled");
  expect([[...running.keys()], sessions.wake.mock.calls]).toEqual([["s1"], []]);
});

test("the user's permission rules come first, and the queue is bounded", async () => {
  const { context, sessions, start, call } = tools();
  context.ask.mockRejectedValueOnce(new Error("denied"));
  await expect(start()).rejects.toThrow("denied");
  expect(sessions.create).not.toHaveBeenCalled();
  for (let count = 0; count < 50; count++) await start();
  await expect(start()).rejects.toThrow("50 background tasks are unfinished");
  await call("cancel", { all: true });
});
