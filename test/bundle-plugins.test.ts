import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { PACKAGE_ROOT } from "../src/config/package.js";
import { tempDir, writeFiles } from "./support/home.js";

async function bundle(files) {
  const cwd = tempDir();
  writeFiles(cwd, files);
  await promisify(execFile)(process.execPath, [join(PACKAGE_ROOT, "scripts/bundle-plugins.mjs")], { cwd });
  return readFileSync(join(cwd, "plugins/new/cortex.ts"), "utf8");
}

test("a new host's plugin becomes one file, which opens with its signature", async () => {
  const text = await bundle({
    "src/hosts/new/plugin/index.ts": '// Cortex for New.\nexport { answer } from "./answer.js";\n',
    "src/hosts/new/plugin/answer.ts": "export const answer: number = 42;\n",
    "src/hosts/other/setup.ts": "",
  });
  expect(text).toMatch(/^\/\/ Cortex for New\.\n/);
  expect((await import(`data:text/javascript,${encodeURIComponent(text)}`)).answer).toBe(42);
});

test("a plugin that would bundle a package is refused", async () => {
  const files = {
    "src/hosts/new/plugin/index.ts": 'export { answer } from "large";\n',
    "node_modules/large/index.js": "export const answer = 42;\n",
  };
  await expect(bundle(files)).rejects.toThrow("would bundle node_modules/large/index.js");
});
