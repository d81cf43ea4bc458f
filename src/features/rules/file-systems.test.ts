import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tempDir, tempRepo } from "../../../test/support/home.js";
import { findCheckout } from "../../scope/checkout.js";
import { brokenRule } from "./rule-match.js";

const breaks = (rule, command, root) =>
  brokenRule([rule], { kind: "shell", name: "Bash", args: {}, command }, root, root, root) !== undefined;

test.each([
  [{ path: "secrets/**" }, "echo x > Secrets/new.txt"],
  [{ path: "*.PEM" }, "touch a/key.pem"],
  [{ path: "caf\u00e9/**" }, "touch cafe\u0301/menu"],
  [{ path: "gen/api/**" }, "rm -r GEN"],
  [{ command: "git push" }, "Git push"],
])("%j covers %s only where the file system ignores case", (rule, command) => {
  const root = tempRepo();
  expect(breaks(rule, command, root)).toBe(false);
  // To whoever asks for a name in other letters, this is such a file system.
  symlinkSync(".git", join(root, ".Git"));
  expect(breaks(rule, command, root)).toBe(true);
  expect(breaks(rule, "git status > other.txt", root)).toBe(false);
});

test("a rule and a missing folder may be named by way of a linked temporary folder", () => {
  const [root, real, link] = [tempRepo(), tempDir(), join(tempDir(), "tmp")];
  symlinkSync(real, link);
  mkdirSync(join(real, "keep"));
  for (const [named, used] of [
    [link, real],
    [real, link],
  ]) {
    expect(breaks({ path: `${named}/keep/*.db` }, `touch ${used}/keep/a.db`, root)).toBe(true);
    expect(breaks({ path: `${named}/keep/*.db` }, `touch ${used}/a.db`, root)).toBe(false);
  }
  expect(findCheckout(join(link, "gone")).root).toBe(join(real, "gone"));
});
