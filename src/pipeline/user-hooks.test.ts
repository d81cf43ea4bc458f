import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { writeFiles } from "../../test/support/home.js";
import { hookRig } from "../../test/support/hooks.js";
import { trustFiles } from "../config/trust.js";

const EXAMPLE = readFileSync("examples/hooks/no-force-push.ts", "utf8");
const shell = (command) => ({ call: { id: "1", name: "Bash", args: {}, kind: "shell", command } });
const saying = (text) => `export default { on: { Message: () => ({ type: "inject", text: "${text}" }) } };`;
const prompt = { text: "hi" };

test("the documented example blocks a forced push", async () => {
  expect(readFileSync("docs/writing-hooks.md", "utf8")).toContain(EXAMPLE);
  const { send, cortex } = await hookRig([]);
  writeFiles(cortex.paths.configDir, { "hooks/no-force-push.ts": EXAMPLE });
  expect((await send("PreToolUse", shell("git push -f origin"))).block.reason).toContain("Forced pushes");
  expect(await send("PreToolUse", shell("git push --force-with-lease"))).toEqual({});
});

test("a project's hook runs only as it was trusted", async () => {
  const { send, cortex, root } = await hookRig([], { files: { ".cortex/hooks/a.js": saying("one") } });
  expect(await send("Message", prompt)).toEqual({ notify: [expect.stringContaining("cortex trust")] });
  trustFiles(cortex.paths, root, [join(root, ".cortex/hooks/a.js")]);
  expect((await send("Message", prompt)).inject.text).toBe("one");
  writeFiles(root, { ".cortex/hooks/a.js": saying("changed") });
  expect((await send("Message", prompt)).inject).toBeUndefined();
});

test("a broken, misspelt or spinning module is reported and leaves the others running", async () => {
  const { send, cortex } = await hookRig([]);
  writeFiles(cortex.paths.configDir, {
    "hooks/a.ts": "export default {{",
    "hooks/b.js": "export default { on: { PreTooluse() {} } };",
    "hooks/c.js": "export default { timeoutMs: 20, on: { Message() { for (;;); } } };",
    "hooks/d.mjs": saying("fine"),
  });
  expect(await send("Message", prompt)).toMatchObject({
    inject: { text: "fine" },
    notify: [expect.stringContaining("a.ts does not run"), expect.stringContaining('did you mean "PreToolUse"')],
  });
  expect(readFileSync(cortex.paths.log, "utf8")).toContain('"area":"hook c"');
});
