import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { PACKAGE_ROOT } from "../src/config/package.js";

// The runtime has no console, so on Windows each child would open one. Wine shows no windows, so the source is read.
test("every module that starts a program hides its console window", () => {
  const source = join(PACKAGE_ROOT, "src");
  const starters = readdirSync(source, { recursive: true })
    .filter((name) => /(?<!\.test)\.ts$/.test(name))
    .map((name) => ({ name, text: readFileSync(join(source, name), "utf8") }))
    .filter(({ text }) => text.includes('"node:child_process"'));
  expect(starters.length).toBeGreaterThan(5);
  const showing = starters.filter(({ text }) => !/windowsHide: true|NO_WINDOW|spawnTree/.test(text));
  expect(showing.map(({ name }) => name)).toEqual([]);
});
