import { expect, test } from "vitest";
import { tempDir, writeFiles } from "../../../test/support/home.js";
import { replayer } from "../../../test/support/recorded-payloads.js";
import { codexAdapter } from "./adapter.js";

const replay = replayer(codexAdapter);

test.each([
  ["PreToolUse.Bash", { call: { kind: "shell", command: "echo BLOCKME" }, session: { model: "gpt-5.5" } }],
  [
    "PreToolUse.apply_patch",
    { call: { changes: [{ path: "/project/b.txt", op: "write", edits: [{ after: "b\n" }] }] } },
  ],
  ["PreToolUse.collaborationspawn_agent", { call: { kind: "task", prompt: "sub job", background: true } }],
  ["PostToolUse.update_plan", { type: "Todos", todos: [{ text: "one", status: "pending" }] }],
  ["Stop", { type: "Stop", reply: "DONE", continued: false }],
])("%s becomes its event", async (name, expected) => {
  expect((await replay(name)).event).toMatchObject(expected);
});

test("a sub-agent keeps the type that it started with", async () => {
  await replay("SubagentStart", [], { agent_type: "explore" });
  expect((await replay("PreToolUse.Bash.subagent", [], { agent_type: undefined })).event.session.agent).toBe("explore");
});

test("a command's exit code comes from the transcript, and is unknown without one", async () => {
  const item = (id, exit_code) => `${JSON.stringify({ payload: { item: { id, exit_code } } })}\n`;
  const transcript_path = `${writeFiles(tempDir(), { t: item("call_2", 7) + item("call_20", 0) })}/t`;
  expect((await replay("PostToolUse.Bash", [], { transcript_path })).event).toMatchObject({
    failed: true,
    exitCode: 7,
  });
  const ephemeral = await replay("PostToolUse.Bash", [], { transcript_path: null });
  expect(ephemeral.event).toMatchObject({ failed: false, exitCode: undefined });
});

test("an interrupt is an aborted stop that nothing can continue", async () => {
  const { event, reply } = await replay("Stop", [{ type: "continue", prompt: "on" }], { hook_event_name: "Interrupt" });
  expect(event).toMatchObject({ type: "Stop", aborted: true });
  expect(reply).toEqual({});
});

test("a block always has a reason, and notices go to the user", async () => {
  const effects = [
    { type: "block", reason: "" },
    { type: "notify", message: "a" },
    { type: "notify", message: "b" },
  ];
  expect((await replay("PreToolUse.Bash", effects)).reply).toEqual({
    systemMessage: "a\nb",
    hookSpecificOutput: {
      hookEventName: "PreToolUse",
      permissionDecision: "deny",
      permissionDecisionReason: expect.stringMatching(/\w/),
    },
  });
});

test("Cortex's own edit tool is a change like any other", async () => {
  const call = { tool_name: "mcp__cortex__cortex_edit", tool_input: { filePath: "a.ts", delete: true } };
  expect((await replay("PreToolUse.Bash", [], call)).event.call.changes).toMatchObject([
    { path: "/project/a.ts", op: "delete" },
  ]);
});
