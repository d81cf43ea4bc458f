import { expect, test } from "vitest";
import { classify } from "./classify.js";

test.each([
  [{ status: 429, message: "prompt is too long for your rate limit" }, "capacity"],
  [{ status: 503, message: "" }, "capacity"],
  [{ status: 529, message: "" }, "capacity"],
  [{ status: 402, message: "Pay up" }, "capacity"],
  [{ status: 400, message: "the field rate_limit is unknown" }, "other"],
  [{ status: 401, message: "quota" }, "unusable"],
  [{ status: 413, message: "" }, "overflow"],
  [{ status: 400, message: "prompt is too long: 210000 tokens > 200000 maximum" }, "overflow"],
  [{ status: 400, message: "This model's maximum context length is 128000 tokens" }, "overflow"],
  [{ status: 400, message: "`tool_use` ids were found without `tool_result` blocks" }, "tool-result"],
  [{ status: 400, message: "An assistant message with 'tool_calls' must be followed by tool messages" }, "tool-result"],
  [{ status: 400, message: "Expected `thinking` or `redacted_thinking`, but found `text`" }, "thinking-order"],
  [{ status: 400, message: "Invalid `signature` in `thinking` block" }, "thinking-refused"],
  [{ status: 400, message: "This model does not support assistant message prefill" }, "prefill"],
  [{ message: "You exceeded your current quota" }, "capacity"],
  [{ message: "API Error: 529" }, "capacity"],
  [{ message: "line 429 is not valid" }, "other"],
  [{ message: "slow down", retrying: true }, "capacity"],
  [{ message: "slow down" }, "other"],
  [{ message: "" }, "capacity"],
  [{ message: "Cannot connect to API: ECONNREFUSED", retrying: true }, "other"],
  [{ name: "MessageAbortedError", message: "overloaded" }, "other"],
  [{ name: "ContextOverflowError", message: "no", retrying: true }, "overflow"],
])("%j is %s", (error, expected) => {
  expect(classify({ retrying: false, ...error })).toBe(expected);
});
