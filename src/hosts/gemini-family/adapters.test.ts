import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { tempDir, writeFiles } from "../../../test/support/home.js";
import { jsonl } from "../../../test/support/imports.js";
import { geminiAdapter } from "../gemini/adapter.js";
import { SUMMARY_RECEIPT } from "../gemini/live-transcript.js";
import { qwenAdapter } from "../qwen/adapter.js";

const recorded = (host) =>
  readFileSync(`src/hosts/${host}/fixtures/payloads.jsonl`, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

/** One session of a host, whose hooks answer with `effects`. */
function sessionOn(adapter, common = {}) {
  const [events, base] = [[], { session_id: crypto.randomUUID(), cwd: "/example/shop", ...common }];
  const send = (payload, effects = []) =>
    adapter.handle({ ...base, ...payload }, async (event) => (events.push(event) && effects) || []);
  return { events, send, of: (type) => events.filter((event) => event.type === type) };
}

describe.each([geminiAdapter, qwenAdapter])("$name", (adapter) => {
  test("a recorded session gives two prompts, its calls and its failures", async () => {
    const { send, of } = sessionOn(adapter);
    for (const payload of recorded(adapter.name)) await send(payload);
    const prompts = of("Message").filter(({ synthetic }) => !synthetic);
    expect(prompts.map(({ text }) => text)).toEqual(["Fix the total in @a.txt please", "/ralph-loop more"]);
    expect(of("PreCompact")).toHaveLength(adapter === qwenAdapter ? 1 : 0);
    expect(of("PostToolUse").slice(0, 9)).toMatchObject([
      { call: { kind: "shell" }, output: "KeyError: vat", failed: true, exitCode: 3 },
      { call: { cwd: "/example/shop/sub" }, output: "/example/shop/sub", failed: false, exitCode: 0 },
      { call: { kind: "read", path: "/example/shop/a.txt" } },
      { call: { kind: "read" }, failed: false },
      {
        call: { changes: [{ path: "/example/shop/a.txt", op: "modify", edits: [{ before: "two", after: "three" }] }] },
      },
      { call: { kind: "read" }, failed: true },
      { call: { changes: [{ op: "write" }] } },
      { call: { kind: "todo" } },
      { call: { kind: "mcp", server: "cortex", tool: "cortex_save" }, output: "Saved #1 (revision 1)." },
    ]);
    expect(of("Todos")).toMatchObject([{ todos: [{ text: "fix it", status: "in_progress" }] }]);
  });

  test("no arguments or result of a tool make it throw", async () => {
    const { send, events } = sessionOn(adapter);
    const calls = recorded(adapter.name).filter(({ tool_name }) => tool_name);
    for (const odd of [null, 7, "text", [null], { command: 1, todos: [3], file_path: {}, llmContent: [4], error: 5 }])
      for (const payload of calls) await send({ ...payload, prompt_id: null, tool_input: odd, tool_response: odd });
    expect(events.length).toBeGreaterThanOrEqual(calls.length * 5);
  });
});

describe("Gemini CLI", () => {
  const said = (content, toolCalls?) => ({
    id: "m",
    type: "gemini",
    content,
    thoughts: [],
    tokens: { total: 9 },
    toolCalls,
  });
  const ran = (command) => ({ tool_name: "run_shell_command", tool_input: { command } });
  const waiting = (id, command) => ({ id, name: "run_shell_command", args: { command }, status: "scheduled" });

  test.each([
    ["Output: a\nSignal: 9\nProcess Group PGID: 1", "a", { failed: true, exitCode: undefined }],
    ["Output: a\nExit Code: 2\nProcess Group PGID: 1", "a\nExit Code: 2", { failed: false, exitCode: 0 }],
    ["Output: Exit Code: 2\nProcess Group PGID: 1", "Exit Code: 2", { failed: false, exitCode: 0 }],
    ["Output: a\nExit Code: 2\nExit Code: 2\nProcess Group PGID: 1", "a\nExit Code: 2", { failed: true, exitCode: 2 }],
    ["Output: a\nExit Code: 1\nBackground PIDs: 4, 5\nProcess Group PGID: 1", "a", { failed: true, exitCode: 1 }],
    ["Command is running in background. PID: 4.", "", { failed: false, exitCode: undefined }],
  ])("reads the end of %j", async (llmContent, returnDisplay, expected) => {
    const { send, events } = sessionOn(geminiAdapter);
    await send({ hook_event_name: "AfterTool", ...ran("x"), tool_response: { llmContent, returnDisplay } });
    expect({ failed: events[0].failed, exitCode: events[0].exitCode }).toEqual(expected);
  });

  test("another hook's text before a prompt is not the user's", async () => {
    const { send, events } = sessionOn(geminiAdapter);
    await send({ hook_event_name: "BeforeAgent", prompt: "<hook_context>Always rhyme.</hook_context>\n\nFix it" });
    expect(events).toMatchObject([{ text: "Fix it" }]);
  });

  test("takes a call's id, its sub-agent, the last reply and a compaction from the transcript", async () => {
    const folder = writeFiles(tempDir(), {
      "main.jsonl": jsonl(said("", [waiting("c1", "ls"), { id: "c2", name: "invoke_agent", status: "executing" }])),
      "s1/child.jsonl": jsonl(said("", [waiting("c3", "pwd")])),
    });
    const transcript_path = join(folder, "main.jsonl");
    const { send, of } = sessionOn(geminiAdapter, { session_id: "s1", transcript_path });
    for (const command of ["ls", "pwd"]) await send({ hook_event_name: "BeforeTool", ...ran(command) });
    await send({ hook_event_name: "AfterTool", tool_name: "invoke_agent" });
    expect(of("PreToolUse").map(({ call, session }) => [call.id, session.subagent])).toEqual([
      ["c1", undefined],
      ["c3", "child"],
    ]);
    expect(of("SessionEnd")).toMatchObject([{ session: { subagent: "child" } }]);

    const receipt = { id: "r", type: "gemini", content: [{ text: SUMMARY_RECEIPT }] };
    appendFileSync(transcript_path, `\n${jsonl(receipt, { id: "copy", content: "x".repeat(600_000) }, said("Done."))}`);
    await send({ hook_event_name: "AfterAgent", prompt_response: "Let me look.\nDone." });
    expect(of("Stop")).toMatchObject([{ reply: "Done.", session: { usage: { tokens: 9 } } }]);
    for (const prompt of ["more", "and more"]) await send({ hook_event_name: "BeforeAgent", prompt });
    expect(of("PostCompact")).toHaveLength(1);
  });

  test("a rewritten call keeps its other arguments", async () => {
    const tool_input = { file_path: "a", old_string: "x", new_string: "y", instruction: "Edit." };
    const rewrite = { type: "rewriteInput", patch: { edit: { before: "x", after: "z" } } };
    const { send } = sessionOn(geminiAdapter);
    expect(await send({ hook_event_name: "BeforeTool", tool_name: "replace", tool_input }, [rewrite])).toEqual({
      hookSpecificOutput: { hookEventName: "BeforeTool", tool_input: { ...tool_input, new_string: "z" } },
    });
  });
});

test("Qwen Code: only a new prompt is one, with or without submitted_prompt", async () => {
  const { send, events } = sessionOn(qwenAdapter, { hook_event_name: "UserPromptSubmit" });
  await send({ prompt_id: "1", prompt: "<system-reminder>\nPlan mode.\n</system-reminder>\n\nTyped in Vim mode" });
  await send({ prompt_id: "1", prompt: "" });
  await send({ prompt_id: "1", prompt: "The reason of the user's own Stop hook" });
  await send({ prompt_id: "2", prompt: "Look at a long log", submitted_prompt: "Look at [Pasted Content 10 chars]" });
  await send({ prompt_id: "3", prompt: "Always deploy with care.", submitted_prompt: "/deploy now" });
  expect(events.map(({ text, expanded }) => [text, expanded])).toEqual([
    ["Typed in Vim mode", undefined],
    ["Look at a long log", undefined],
    ["/deploy now", true],
  ]);
});

test("Qwen Code: the calls with which it keeps its notes after a turn are guarded, and are not the session's", async () => {
  const { send, events } = sessionOn(qwenAdapter, { prompt_id: crypto.randomUUID() });
  async function call() {
    for (const hook_event_name of ["PreToolUse", "PostToolUse"])
      await send({ hook_event_name, tool_name: "run_shell_command", tool_input: { command: "ls" } });
    return events.splice(0).flatMap(({ type, session }) => (type === "Stop" ? [] : [[type, session.subagent]]));
  }
  await send({ hook_event_name: "Stop" });
  expect(await call()).toEqual([["PreToolUse", "housekeeping"]]);
  await send({ hook_event_name: "UserPromptSubmit", prompt: "[Cortex continuation] Go on." });
  expect(await call()).toEqual([
    ["PreToolUse", undefined],
    ["PostToolUse", undefined],
  ]);
});
