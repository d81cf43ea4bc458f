import { expect, test } from "vitest";
import { toolRig } from "../../../test/support/tool-calls.js";
import { editErrorRecovery } from "./edit-error-recovery.js";

test.each([
  ["Stale anchors at line 2: the file is not as you read it.", /fresh LINE#ID anchors/],
  ["Could not find oldString in the file. It must match exactly", /not in the file/],
  ["Found multiple matches for oldString.", /more than once/],
  ["No changes to apply: oldString and newString are identical.", /change nothing/],
])("advises once after %j", async (output, advice) => {
  const { after, edit } = await toolRig([editErrorRecovery]);
  expect(await after(edit("a", "x", "y"), { output })).toEqual({});
  expect((await after(edit("a", "x", "y"), { output, failed: true })).inject.text).toMatch(advice);
  expect(await after(edit("a", "x", "y"), { output, failed: true })).toEqual({});
});

test("on Codex, advises with a patch that cannot apply", async () => {
  const { before, edit } = await toolRig([editErrorRecovery], { host: "codex", files: { a: "\tone – two\r\n" } });
  expect(await before(edit("a", "  one - two", "x"))).toEqual({});
  expect((await before(edit("a", "three", "x"))).inject.text).toMatch(/not in the file/);
});
