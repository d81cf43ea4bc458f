import { expect, test } from "vitest";
import { toolRig } from "../../../test/support/tool-calls.js";
import { jsonErrorRecovery } from "./json-error-recovery.js";

test("advises after unreadable arguments, but not after content that mentions JSON", async () => {
  const { after, call, shell, read } = await toolRig([jsonErrorRecovery]);
  const mcp = call("db_query", { kind: "mcp", server: "db", tool: "query" });
  const output = "SyntaxError: Unexpected token } in JSON at position 7";
  expect(await after(shell("node a.js"), { output, failed: true })).toEqual({});
  expect(await after(mcp, { output: `Issue 7: ${output}` })).toEqual({});
  expect((await after(mcp, { output, failed: true })).inject.text).toContain("call it again");
  const rejected = { output: "The read tool was called with invalid arguments: SchemaError", failed: true };
  expect((await after(read("a"), rejected)).inject.text).toContain("call it again");
});
