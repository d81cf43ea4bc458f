import { chmodSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tempDir, writeFiles } from "../../../test/support/home.js";
import { applyEdits } from "./file-edits.js";

test("a failure undoes the edits before it", () => {
  const home = writeFiles(tempDir(), { a: "old", blocker: "a file" });
  const edits = ["a", "new/b", "blocker/c"].map((name) => ({ path: join(home, name), text: "new" }));
  expect(() => applyEdits(edits, home)).toThrow();
  expect([readdirSync(home).sort(), readFileSync(join(home, "a"), "utf8")]).toEqual([["a", "blocker"], "old"]);
});

test("a linked file stays a link and keeps its mode", () => {
  const home = writeFiles(tempDir(), { real: "old" });
  const [real, link] = [join(home, "real"), join(home, "link")];
  chmodSync(real, 0o600);
  symlinkSync(real, link);
  applyEdits([{ path: link, text: "new" }], home);
  expect([lstatSync(link).isSymbolicLink(), readFileSync(real, "utf8"), statSync(real).mode & 0o777]).toEqual([
    true,
    "new",
    0o600,
  ]);
});

test("a second run changes nothing, and deleting takes the folders that it empties", () => {
  const home = tempDir();
  const path = join(home, "x/y/z");
  const actions = ["text", "text", null].map((text) => applyEdits([{ path, text }], home)[0].action);
  expect([actions, readdirSync(home)]).toEqual([["create", "unchanged", "delete"], []]);
});
