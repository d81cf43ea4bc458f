import { execFile } from "node:child_process";
import { chmodSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { ENTRY, PACKAGE_ROOT } from "../src/config/package.js";
import { resolvePaths } from "../src/config/paths.js";
import { stopRuntime } from "../src/runtime/control.js";
import { tempDir, writeFiles } from "./support/home.js";

const SEPARATOR = "-- next block --";
const undated = (text) => text.replace(/\d{4}-\d\d-\d\d/g, "DATE").trim();

/** A `sh` block only has to succeed. In a `console` block, the lines without "$ " are what it must print. */
function blocksOf(page) {
  return [...page.matchAll(/^```(sh|console)\n(.*?)^```/gms)].map(([, language, body]) =>
    language === "sh"
      ? { commands: body }
      : { commands: body.match(/(?<=^\$ ).*/gm).join("\n"), output: body.replace(/^\$ .*\n/gm, "") },
  );
}

test("the commands of the first ten minutes run, and print what the page shows", async () => {
  const blocks = blocksOf(readFileSync(join(PACKAGE_ROOT, "docs/first-steps.md"), "utf8"));
  const home = writeFiles(tempDir(), { "bin/cortex": `#!/bin/sh\nexec "${process.execPath}" "${ENTRY}" "$@"\n` });
  chmodSync(join(home, "bin/cortex"), 0o755);
  const env = { HOME: home, TMPDIR: home, PATH: `${home}/bin:/usr/bin:/bin`, CORTEX_HTTP_PORT: "0" };
  onTestFinished(async () => void (await stopRuntime(resolvePaths(env))));

  const script = blocks
    .map(({ commands }) => commands)
    .join(`\necho "${SEPARATOR}"\n`)
    // The reader's answers: yes to each step but the download.
    .replace(/^cortex init +#/m, "cortex init --yes --no-model #");
  const { stdout } = await promisify(execFile)("sh", ["-ec", script], { cwd: home, env });

  const printed = stdout.split(SEPARATOR);
  expect(blocks.some(({ output }) => output)).toBe(true);
  for (const [index, { commands, output }] of blocks.entries()) {
    if (output) expect(undated(printed[index]), commands).toBe(undated(output));
  }
});
