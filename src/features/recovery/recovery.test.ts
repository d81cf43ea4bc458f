import { expect, test } from "vitest";
import { hookRig } from "../../../test/support/hooks.js";
import { contextLimitRecovery } from "./context-limit-recovery.js";
import { sessionRecovery } from "./session-recovery.js";
import { thinkingBlockValidator } from "./thinking-block-validator.js";
import { toolPairValidator } from "./tool-pair-validator.js";

const text = { type: "text" };
const signed = { type: "thinking", signed: true };
const unsigned = { type: "thinking", signed: false };
const tool = (callId, answered) => ({ type: "tool", callId, answered });
const refused = (message) => ({ status: 400, message, retrying: false });

async function setUp(hook) {
  const { send } = await hookRig([hook]);
  /** The repairs for a history of assistant messages m0, m1 and so on. */
  const repairs = async (...history) => {
    const messages = history.map((parts, index) => ({ id: `m${index}`, role: "assistant", parts }));
    const { repairHistory } = await send("Transform", { messages });
    return (repairHistory?.repairs ?? []).map((step) => `${step.repair} ${step.callId ?? step.messageId}`);
  };
  return { send, repairs };
}

test("tool-pair-validator answers only the calls without a result", async () => {
  const { repairs } = await setUp(toolPairValidator);
  expect(await repairs([tool("a", true), tool("b", false)], [text])).toEqual(["answerTool b"]);
});

test("thinking-block-validator mends order and unsigned thinking, but only where thinking is signed", async () => {
  const { repairs } = await setUp(thinkingBlockValidator);
  expect(await repairs([text, unsigned])).toEqual([]);
  expect(await repairs([signed, text, signed], [text, signed], [text], [unsigned])).toEqual([
    "thinkingFirst m1",
    "dropThinking m3",
  ]);
});

test("session-recovery repairs a missing result once in a turn", async () => {
  const { send, repairs } = await setUp(sessionRecovery);
  const error = refused("`tool_use` ids were found without `tool_result` blocks");
  expect(await repairs([tool("a", false)])).toEqual([]);
  expect((await send("ModelError", error)).continue).toBeDefined();
  expect(await repairs([tool("a", false)])).toEqual(["answerTool a"]);
  expect(await send("ModelError", error)).toEqual({ notify: [expect.stringContaining("could not repair")] });
  await send("Message", { text: "again" });
  expect((await send("ModelError", error)).continue).toBeDefined();
});

test("session-recovery reorders thinking, then drops it, and leaves later messages alone", async () => {
  const { send, repairs } = await setUp(sessionRecovery);
  const error = refused("Expected `thinking` or `redacted_thinking`, but found `text`");
  await send("ModelError", error);
  expect(await repairs([text, signed])).toEqual(["thinkingFirst m0"]);
  expect((await send("ModelError", error)).continue).toBeDefined();
  expect(await repairs([text, signed])).toContain("dropThinking m0");
  expect(await repairs([text, signed], [signed, text])).toEqual(["thinkingFirst m0", "dropThinking m0"]);
  expect(await send("ModelError", refused("temperature must be below 2"))).toEqual({});
});

test("an overflow is compacted and resumed, but not for ever", async () => {
  const { send } = await setUp(contextLimitRecovery);
  const overflow = refused("prompt is too long");
  const effects = async (error) => Object.keys(await send("ModelError", error)).sort();
  expect(await effects(overflow)).toEqual(["compact", "continue", "notify"]);
  expect(await effects({ ...overflow, retrying: true })).toEqual(["notify"]);
  expect(await effects(overflow)).toEqual(["block"]);
  await send("PreToolUse", { call: { kind: "other", id: "1", name: "x", args: {} } });
  expect(await effects(overflow)).toContain("compact");
});
