import { expect, test } from "vitest";
import { tempDir, writeFiles } from "../../../test/support/home.js";
import { jsonl, tempImports } from "../../../test/support/imports.js";

const event = (type, data, rest) => ({ type, data, timestamp: "2026-03-02T10:00:00.000Z", parentId: null, ...rest });
const command = (toolCallId, text, result) => [
  event("tool.execution_start", { toolCallId, toolName: "bash", arguments: { command: text } }),
  event("tool.execution_complete", { toolCallId, ...result }),
];

test("a session without Cortex gives what was typed, said and run, past a damaged line", async () => {
  const lines = jsonl(
    event("session.start", { sessionId: "s1", context: { cwd: "/shop" } }),
    event("user.message", { content: "Run the tests", transformedContent: "<current_datetime/>Run the tests" }),
    event("user.message", { content: "The skill's text", source: "skill-pdf" }),
    event("user.message", { content: "Keep going", isAutopilotContinuation: true }),
    event("user.message", { content: "A sub-agent's task" }, { agentId: "a" }),
    ...command("1", "npm test", {
      success: true,
      result: { content: "TypeError: x\n<shellId: 0 completed with exit code 1>" },
    }),
    ...command("2", "rm -r src", { success: false, error: { message: "Denied" } }),
  );
  const { run, sources } = await tempImports();
  const text = `${lines}\n{"type":"assis\n${jsonl(event("assistant.message", { content: "One fails." }))}`;
  const report = await run(writeFiles(tempDir(), { "s1/events.jsonl": text }), { scope: "s" });
  const stored = (await sources("s")).map(({ content }) => content);
  expect(stored.filter((content) => !content.startsWith("$ npm test\nexit 1"))).toEqual([
    "Run the tests",
    "One fails.",
  ]);
  expect(report).toMatchObject({ formats: { copilot: 1 }, imported: 3, unreadable: 1 });
});
