import fc from "fast-check";
import { expect, test } from "vitest";
import { tempDir, writeFiles } from "../../../test/support/home.js";
import { replayer } from "../../../test/support/recorded-payloads.js";
import { claudeCodeAdapter } from "./adapter.js";

const replay = replayer(claudeCodeAdapter);
const rewrite = (patch) => [{ type: "rewriteInput", patch }];
const replace = (output, images?) => [{ type: "replaceOutput", output, images }];

test.each([
  ["UserPromptSubmit", { type: "Message", text: "go", synthetic: false, session: { cwd: "/project" } }],
  ["SessionStart.resume", { type: "SessionStart", source: "resume" }],
  ["SessionStart.compact", { type: "PostCompact" }],
  ["PreCompact", { type: "PreCompact", trigger: "manual" }],
  ["PreToolUse.Read", { call: { kind: "read", path: "/project/a.txt", id: "toolu_6" } }],
  ["PreToolUse.Write", { call: { changes: [{ op: "write", edits: [{ before: "", after: "b" }] }] } }],
  ["PreToolUse.Agent", { call: { kind: "task", agent: "helper", prompt: "sub job", background: false } }],
  ["PreToolUse.Bash.subagent", { session: { subagent: "aa0d6ca272a1ed982", agent: "helper" } }],
  ["PostToolUse.Agent", { output: "sub done", subagent: "aa0d6ca272a1ed982", failed: false }],
  ["PostToolUseFailure.Bash", { type: "PostToolUse", failed: true, exitCode: 3 }],
  ["PostToolUse.TodoWrite", { type: "Todos", todos: [{ text: "one", status: "pending" }] }],
  ["PostToolUse.TaskCreate", { type: "Todos", item: { id: "1", text: "one", status: "pending" } }],
  ["Stop.active", { type: "Stop", reply: "DONE", continued: true, backgroundTasks: 0 }],
  ["StopFailure", { type: "ModelError", status: 429, name: "rate_limit" }],
])("%s becomes its event", async (name, expected) => {
  expect((await replay(name)).event).toMatchObject(expected);
});

test.each([
  ["cortex:oracle", "oracle"],
  ["cortex:sisyphus-junior-quick", "sisyphus-junior-quick"],
  ["oracle", "other:oracle"],
  ["metrics:prometheus", "other:prometheus"],
  ["tools:reviewer", "reviewer"],
])("hooks know the agent %s as %s, so that only Cortex's own have its limits", async (name, known) => {
  expect((await replay("PreToolUse.Bash.subagent", [], { agent_type: name })).event.session.agent).toBe(known);
  const tool_input = { subagent_type: name, prompt: "go" };
  expect((await replay("PreToolUse.Agent", [], { tool_input })).event.call.agent).toBe(known);
});

test("a task update names only what changed, and a refused one changes nothing", async () => {
  expect((await replay("PostToolUse.TaskUpdate")).event.item).toStrictEqual({ id: "1", status: "completed" });
  const deletion = { tool_input: { taskId: "1", status: "deleted" } };
  expect((await replay("PostToolUse.TaskUpdate", [], deletion)).event.deleted).toBe(true);
  const refused = await replay("PostToolUse.TaskUpdate", [], { tool_response: { success: false } });
  expect(refused.events).toMatchObject([{ type: "PostToolUse", failed: true }]);
});

test("a task notification is not the user's prompt", async () => {
  expect((await replay("UserPromptSubmit", [], { prompt: "<task-notification>\n…" })).event.synthetic).toBe(true);
});

test("a sub-agent ends at a stop that is not continued, and the summariser is none", async () => {
  const types = async (...args) => (await replay("SubagentStop", ...args)).events.map(({ type }) => type);
  expect(await types()).toEqual(["Stop", "SessionEnd"]);
  expect(await types([{ type: "continue", prompt: "more" }])).toEqual(["Stop"]);
  expect(await types([], { agent_type: "" })).toEqual([]);
});

test("a rewrite keeps the other arguments and decides no permission", async () => {
  const { specific } = await replay("PreToolUse.Edit", rewrite({ edit: { before: "x", after: "" } }));
  expect(specific).toEqual({
    hookEventName: "PreToolUse",
    updatedInput: { file_path: "/project/a.txt", old_string: "x", new_string: "", replace_all: false },
  });
});

test("a question asks for attention, and its rewrite keeps what hooks do not see", async () => {
  const question = { question: "Which?", header: "Pick", options: [{ label: "A long one", description: "d" }] };
  const questions = [{ question: "Which?", options: [{ label: "A", description: "d" }] }];
  const asked = { tool_name: "AskUserQuestion", tool_input: { questions: [question] } };
  const { events, specific } = await replay("PreToolUse.Bash", rewrite({ questions }), asked);
  expect(events[1]).toMatchObject({ type: "Attention", reason: "question", message: "Which?" });
  expect(specific.updatedInput.questions).toEqual([{ ...questions[0], header: "Pick" }]);
});

test("an output is replaced in the tool's own shape", async () => {
  const updated = async (...args) => (await replay(...args)).specific.updatedToolOutput;
  expect(await updated("PostToolUse.Bash", replace("short"))).toMatchObject({ stdout: "short", interrupted: false });
  expect((await updated("PostToolUse.Read", replace("a\nb"))).file).toMatchObject({ content: "a\nb", startLine: 1 });
  const tool_response = { type: "image", file: { base64: "BIG", type: "image/png", originalSize: 9 } };
  const smaller = replace("", [{ mime: "image/jpeg", base64: "SMALL" }]);
  expect((await updated("PostToolUse.Read", smaller, { tool_response })).file).toEqual({
    base64: "SMALL",
    type: "image/jpeg",
    originalSize: 9,
  });
});

test("where there is no text to replace, only an addition reaches the model", async () => {
  expect((await replay("PostToolUse.Edit", replace("a diff"))).specific.additionalContext).toBe("a diff");
  expect((await replay("PostToolUseFailure.Bash", replace("Exit code 3\nhint"))).specific.additionalContext).toBe(
    "hint",
  );
  expect((await replay("PostToolUseFailure.Bash", replace("Exit…"))).reply).toEqual({});
});

test("usage is the last real reply's, past a torn line, and unknown after a compaction", async () => {
  const reply = (usage) => JSON.stringify({ type: "assistant", message: { usage } });
  const lines = [
    "x".repeat(300_000),
    reply({ input_tokens: 1 }),
    reply({ input_tokens: 5, cache_read_input_tokens: 90 }),
    reply({ input_tokens: 0 }),
  ];
  const compacted = [...lines, '{"type":"system","subtype":"compact_boundary"}'];
  const folder = writeFiles(tempDir(), { a: `${lines.join("\n")}\n{"usage":`, b: compacted.join("\n") });
  const usage = async (name) =>
    (await replay("PostToolUse.Bash", [], { transcript_path: `${folder}/${name}` })).event.session.usage;
  expect(await usage("a")).toEqual({ tokens: 95, limit: 1_000_000 });
  expect(await usage("b")).toEqual({ limit: 1_000_000 });
});

test("a payload without a session is refused by name", async () => {
  await expect(replay("UserPromptSubmit", [], { session_id: 1 })).rejects.toThrow(/session_id/);
});

test("no arguments or result of a tool make it throw", async () => {
  const tools = fc.constantFrom(
    "Bash",
    "Read",
    "Edit",
    "Grep",
    "Agent",
    "TodoWrite",
    "TaskUpdate",
    "AskUserQuestion",
    "mcp__a__b",
  );
  const keys = fc.constantFrom("command", "file_path", "todos", "questions", "file", "content", "type", "filenames");
  const value = fc.oneof(fc.jsonValue(), fc.dictionary(keys, fc.jsonValue()));
  await fc.assert(
    fc.asyncProperty(tools, value, value, async (tool_name, tool_input, tool_response) => {
      const { events } = await replay("PostToolUse.Bash", replace("x"), { tool_name, tool_input, tool_response });
      expect(events.at(-1).output).toBeTypeOf("string");
    }),
  );
});
