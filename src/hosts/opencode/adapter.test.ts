import { expect, test, vi } from "vitest";
import { openCodeAdapter } from "./adapter.js";
import { Channel } from "./channel.js";
import { changeRequest, modelErrorOf } from "./request.js";
import { actionOf, argsOf } from "./tools.js";

async function handle(payload, effects = []) {
  const events = [];
  const run = async (event) => (events.push(event) && event.type === payload.event ? effects : []);
  return { events, reply: await openCodeAdapter.handle({ session: { id: "s", cwd: "/app" }, ...payload }, run, {}) };
}

const PATCH = "*** Begin Patch\n*** Delete File: a\n*** End Patch";

test.each([
  ["read", { filePath: "a", offset: 3 }, { kind: "read", path: "/app/a", offset: 3 }],
  ["write", { path: "a", content: "x" }, { changes: [{ path: "/app/a", op: "write", edits: [{ after: "x" }] }] }],
  ["edit", { filePath: "a", oldString: "", newString: "x" }, { changes: [{ op: "write" }] }],
  ["apply_patch", { patchText: PATCH }, { changes: [{ path: "/app/a", op: "delete" }] }],
  ["patch", { patchText: PATCH }, { changes: [{ path: "/app/a", op: "delete" }] }],
  ["bash", { command: "ls", workdir: "src" }, { kind: "shell", command: "ls", cwd: "/app/src" }],
  ["shell", { command: 5 }, { kind: "shell", command: "" }],
  ["subagent", { prompt: "p", agent: "explore" }, { kind: "task", agent: "explore", background: false }],
  ["question", { questions: "what?" }, { kind: "question", questions: [] }],
  ["my_db_query", {}, { kind: "mcp", server: "my.db", tool: "query" }],
  ["skill", {}, { kind: "other" }],
])("%s with %j", (name, args, expected) => {
  expect(actionOf(name, args, "/app", ["my", "my.db"])).toMatchObject(expected);
});

test("a rewrite goes back to the tool's own arguments, and keeps those that hooks do not know", () => {
  const edit = { before: "b", after: "a" };
  expect(argsOf("edit", { filePath: "x", oldString: "" }, { path: "y", edit })).toEqual({
    filePath: "y",
    oldString: "b",
    newString: "a",
  });
  expect(argsOf("write", { path: "x" }, { path: "y", edit })).toEqual({ path: "y", content: "a" });
  const questions = [{ question: "q", options: [] }];
  expect(argsOf("question", { questions: [{ header: "h" }] }, { questions })).toEqual({
    questions: [{ header: "h", ...questions[0] }],
  });
});

test("a task's result is kept redacted, without its wrapper and without what hooks add", async () => {
  const words = "The orchard has eleven pear trees along the northern wall, says";
  const output = `<task id="c">\n<task_result>\n${words} <private>Fred\n</task_result>\n</task>`;
  const payload = { event: "PostToolUse", tool: { id: "1", name: "task", args: {} }, output };
  expect((await handle(payload, [{ type: "inject", text: "advice" }])).reply.keep).toBe(`${words} [REDACTED]`);
  expect((await handle({ ...payload, failed: true })).reply.keep).toBeUndefined();
});

test("a payload that cannot be read is refused by name", async () => {
  await expect(async () => handle({ event: "Stop" })).rejects.toThrow("reply");
});

test("an effort becomes the model's nearest variant", () => {
  const variants = { medium: { budget: 2 }, high: { budget: 3 } };
  const options = (effort) => changeRequest({ effort }, variants).options;
  expect(["max", "high", "low"].map(options)).toEqual([{ budget: 3 }, { budget: 3 }, { budget: 2 }]);
  expect(options(null)).toEqual({ budget: null, reasoningEffort: null });
  expect(changeRequest({ effort: "high" }, {}).options).toBeUndefined();
});

test.each([
  [{ "retry-after": "7" }, undefined, 7000],
  [{ "retry-after": "7", "retry-after-ms": "6500" }, undefined, 6500],
  [{ "retry-after": "soon" }, undefined, undefined],
  [undefined, { attempt: 1, delayMs: 2300 }, undefined],
  [undefined, { attempt: 5, delayMs: 29_990 }, undefined],
  [undefined, { attempt: 1, delayMs: 990 }, 990],
  [undefined, { attempt: 1, delayMs: 60_000 }, 60_000],
])("Retry-After from %j and %j", (headers, retry, expected) => {
  expect(modelErrorOf({ error: { headers }, retry, retrying: true }).retryAfterMs).toBe(expected);
});

test("a job's result reaches whoever asked, and a plugin that has gone fails the rest", async () => {
  vi.useFakeTimers();
  const channel = Channel.of("test");
  const created = channel.sessions.create({ parent: "p", title: "t" });
  const read = channel.sessions.read("s").catch((error) => error.message);
  const [job] = await channel.take(new AbortController().signal);
  channel.finish(job.id, "child");
  vi.runAllTimers();
  vi.useRealTimers();
  expect([await created, await read]).toEqual(["child", "OpenCode has exited"]);
});
