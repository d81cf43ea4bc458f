import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tempRepo } from "../../test/support/home.js";
import { isInside, pathFrom, realPath } from "./real-path.js";

function folders() {
  const base = realPath(tempRepo("https://example.com/a/b.git", { "in/a.txt": "a" }));
  mkdirSync(join(base, "in-too/deep"), { recursive: true });
  return { inside: join(base, "in"), outside: join(base, "in-too") };
}

test("follows links to files and folders that do not exist yet", () => {
  const { inside, outside } = folders();
  symlinkSync("../in-too/new/file.txt", join(inside, "dangling"));
  symlinkSync(join(outside, "deep"), join(inside, "folder"));
  expect(realPath(join(inside, "dangling"))).toBe(join(outside, "new/file.txt"));
  expect(realPath(join(inside, "folder/x/y.txt"))).toBe(join(outside, "deep/x/y.txt"));
  expect(realPath(pathFrom(inside, "folder/../y.txt"))).toBe(join(outside, "y.txt"));
  expect(realPath(pathFrom(inside, "missing/../dangling"))).toBe(join(outside, "new/file.txt"));
  expect(isInside(inside, join(inside, "dangling"))).toBe(false);
});

test("a shared prefix is not inside, and a name that starts with dots is", () => {
  const { inside, outside } = folders();
  expect(isInside(inside, outside)).toBe(false);
  expect(isInside(inside, join(inside, "..hidden"))).toBe(true);
  expect(isInside(inside, inside)).toBe(true);
});

test("refuses a loop of links", () => {
  const { inside } = folders();
  symlinkSync("loop", join(inside, "loop"));
  expect(() => realPath(join(inside, "loop"))).toThrow(/loop of symbolic links/);
});
