import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tempDir, writeFiles } from "../../../test/support/home.js";
import { brokenRule } from "./rule-match.js";

const breaks = (rule, command, root = "/p") => brokenRule([rule], { kind: "shell", command }, root, root) !== undefined;

test.each([
  ["npm", "cd x && npm i", true],
  ["npm", "FOO=1 sudo /usr/bin/npm ci | tee log", true],
  ["npm", "bash -c 'echo $(n\"p\"m -v)'", true],
  ["npm", "npm i; if (", true],
  ["npm *", "npm", true],
  ["npm", "echo npm", false],
  ["npm", "pnpm i && grep 'npm i' README.md", false],
  ["git push --force*", "git -C x push origin --force-with-lease", true],
  ["git push --force", "git push origin && echo --force", false],
  ["rm -rf /*", "rm -rf /usr/lib", true],
])("the command rule %j against %j", (command, script, expected) => {
  expect(breaks({ command }, script)).toBe(expected);
});

test.each([
  ["generated/**", "echo x > generated/a/b.ts", true],
  ["generated/**", "cd generated && sed -i s/a/b/ .hidden", true],
  ["generated/**", "cp a.ts src/../generated/", true],
  ["./src/generated/", "rm -rf src", true],
  ["generated/**", "rm generated/*", true],
  ["*.lock", "touch a/b/yarn.lock", true],
  ["generated/**", "cat generated/a.ts > notes.txt; cp generated/a.ts b.ts", false],
  ["generated/**", "echo x > not-generated/a.ts", false],
  ["*.lock", "rm -rf build", false],
])("the path rule %j against %j", (path, script, expected) => {
  expect(breaks({ path }, script)).toBe(expected);
});

test("an edit is judged by its real path, and a move by both ends", () => {
  const root = writeFiles(tempDir(), { "generated/a.ts": "" });
  symlinkSync(join(root, "generated"), join(root, "alias"));
  const edit = (change) => brokenRule([{ path: "generated/**" }], { kind: "change", changes: [change] }, root, root);
  expect(edit({ path: join(root, "alias/new.ts") })).toBeDefined();
  expect(edit({ path: join(root, "b.ts"), movedTo: join(root, "generated/b.ts") })).toBeDefined();
  expect(edit({ path: join(root, "b.ts") })).toBeUndefined();
});
