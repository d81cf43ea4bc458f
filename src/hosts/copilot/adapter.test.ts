import { randomUUID } from "node:crypto";
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tempCortex, tempDir, writeFiles } from "../../../test/support/home.js";
import { jsonl } from "../../../test/support/imports.js";
import { replayer } from "../../../test/support/recorded-payloads.js";
import { claudeCodeAdapter } from "../claude-code/adapter.js";
import { copilotAdapter } from "./adapter.js";

const NOW = "2026-03-02T10:00:05.000Z";

async function session() {
  const cortex = await tempCortex();
  const [session_id, cwd] = [randomUUID(), tempDir()];
  const send = async (hook_event_name, fields = {}, effects = []) => {
    const events = [];
    const run = async (event) => events.push(event) && effects;
    const reply = await copilotAdapter.handle({ hook_event_name, session_id, cwd, timestamp: NOW, ...fields }, run, {
      cortex,
    });
    return { events, event: events.at(-1), reply: JSON.parse(JSON.stringify(reply)) };
  };
  const done = (tool_name, tool_input, text, effects) =>
    send("PostToolUse", { tool_name, tool_input, tool_result: { text_result_for_llm: text } }, effects);
  return { send, done, cwd, session_id };
}

test("the first prompt opens the session, and only the user's prompts are the user's", async () => {
  const { send } = await session();
  const prompt = async (text) => (await send("UserPromptSubmit", { prompt: text })).events;
  expect(await prompt("hello")).toMatchObject([{ type: "SessionStart", source: "startup" }, { synthetic: false }]);
  expect(await prompt("[Cortex continuation] go on")).toMatchObject([{ type: "Message", synthetic: true }]);
  expect(await prompt("<system_notification>\nShell command has completed.\n</system_notification>")).toEqual([]);
});

test("a slow command fails when a later read sees its exit code, which a replaced output keeps", async () => {
  const { done } = await session();
  const started = await done(
    "Bash",
    { command: "npm test" },
    "...\n<command with shellId: 7 is still running after 30 seconds.>",
  );
  expect(started.event).toMatchObject({ failed: false });
  expect(started.event.exitCode).toBeUndefined();
  const ended = await done("read_bash", { shellId: "7" }, "1 failed\n<shellId: 7 completed with exit code 1>", [
    { type: "replaceOutput", output: "short" },
  ]);
  expect(ended.event).toMatchObject({ call: { command: "npm test" }, output: "1 failed", failed: true, exitCode: 1 });
  expect(ended.reply.modifiedResult.textResultForLlm).toBe("short\n<shellId: 7 completed with exit code 1>");
});

test.each([
  [
    "Edit",
    "*** Begin Patch\n*** Add File: /a/b.ts\n+x\n*** End Patch\n",
    { changes: [{ path: "/a/b.ts", op: "write" }] },
  ],
  ["Edit", { command: "view", path: "/a", view_range: [3, 5] }, { kind: "read", offset: 3, limit: 3 }],
  ["Write", { path: "/a", file_text: "" }, { changes: [{ op: "write" }] }],
  ["my-docs-resolve-id", {}, { kind: "mcp", server: "my-docs", tool: "resolve-id" }],
])("%s %j is known by what it does", async (tool_name, tool_input, call) => {
  const { send, cwd } = await session();
  writeFiles(cwd, { ".mcp.json": { mcpServers: { my: {}, "my-docs": {} } } });
  expect((await send("PreToolUse", { tool_name, tool_input })).event.call).toMatchObject(call);
});

test("a rewrite grants nothing, and a refusal has its reason", async () => {
  const { send } = await session();
  const call = { tool_name: "Bash", tool_input: { command: "a", description: "d" } };
  const replyFor = async (effect) => (await send("PreToolUse", call, [effect])).reply;
  expect(await replyFor({ type: "rewriteInput", patch: { command: "b" } })).toEqual({
    modifiedArgs: { command: "b", description: "d" },
  });
  expect(await replyFor({ type: "block", reason: "No." })).toEqual({
    permissionDecision: "deny",
    permissionDecisionReason: "No.",
  });
});

test("a stop waits for the transcript, and takes the main agent's reply", async () => {
  const { send } = await session();
  const said = (content, second, rest) => ({
    type: "assistant.message",
    data: { content },
    timestamp: `2026-03-02T10:00:0${second}.000Z`,
    ...rest,
  });
  const transcript_path = join(
    writeFiles(tempDir(), { "events.jsonl": `${jsonl(said("Let me look.", 1))}\n` }),
    "events.jsonl",
  );
  const stop = send("Stop", { transcript_path });
  const late = [
    said("Found it.", 3),
    said("A sub-agent's.", 4, { agentId: "a" }),
    { type: "hook.start", timestamp: NOW },
  ];
  setTimeout(() => appendFileSync(transcript_path, jsonl(...late)), 50);
  expect((await stop).event.reply).toBe("Found it.");
});

test("a sub-agent of a sub-agent belongs to the user's session, and stops once", async () => {
  const { send, session_id } = await session();
  await send(undefined, { agent_id: "child", parent_agent_id: session_id });
  const nested = { session_id: "grandchild", agent_id: "grandchild", parent_agent_id: "child" };
  const { event } = await send("PreToolUse", { ...nested, tool_name: "Bash", tool_input: { command: "ls" } });
  expect(event.session).toMatchObject({ id: session_id, subagent: "grandchild" });
  expect((await send("Stop", nested)).events).toEqual([]);
  expect((await send("Stop")).event.backgroundTasks).toBe(1);
});

test("an agent of the user's is not taken for Cortex's of that name", async () => {
  const { send, session_id } = await session();
  const started = async (agent_type) =>
    (await send(undefined, { agent_id: agent_type, agent_type, parent_agent_id: session_id })).event.session.agent;
  expect([await started("cortex-oracle"), await started("oracle")]).toEqual(["oracle", "other:oracle"]);
});

test("what Copilot sends through Claude Code's hooks is not taken for Claude Code's", async () => {
  const replay = replayer(claudeCodeAdapter);
  expect((await replay("UserPromptSubmit", [], { timestamp: NOW, transcript_path: undefined })).events).toEqual([]);
  expect((await replay("UserPromptSubmit", [], { timestamp: NOW })).events).toHaveLength(1);
});
