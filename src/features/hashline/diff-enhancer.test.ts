import { expect, test } from "vitest";
import { writeFiles } from "../../../test/support/home.js";
import { toolRig } from "../../../test/support/tool-calls.js";
import { hashlineEditDiffEnhancer } from "./diff-enhancer.js";

test("shows what a write replaced, and nothing for a new file", async () => {
  const { run, write, root } = await toolRig([hashlineEditDiffEnhancer], {
    host: "opencode",
    files: { a: "1\n2\n3\n" },
  });
  const { output } = (await run(write("a", "1\nb\n"), () => writeFiles(root, { a: "1\nb\n" }))).replaceOutput;
  expect(output).toContain("(+1 -2).\n@@ -1,3 +1,2 @@\n 1\n-2\n-3\n+b");
  expect(await run(write("new", "n"), () => writeFiles(root, { new: "n" }))).toEqual({});
});
