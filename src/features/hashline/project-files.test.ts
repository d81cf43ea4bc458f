import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tempDir, writeFiles } from "../../../test/support/home.js";
import { HOST_PROFILES } from "../../hosts/registry.js";
import { editInProject, readInProject } from "./project-files.js";

test("reads a page with anchors that an edit takes", () => {
  const root = writeFiles(tempDir(), { a: "1\n2\n3\n" });
  const filePath = join(root, "a");
  const page = readInProject({ root, hosts: HOST_PROFILES }, { filePath, offset: 2, limit: 1 });
  expect(page).toMatch(/^2#\w{6}\|2\n\(3 lines; go on with offset 3\)$/);
  editInProject(
    { root, hosts: HOST_PROFILES },
    { filePath, edits: [{ op: "replace", pos: page.slice(0, 8), lines: "two" }] },
  );
  expect(readFileSync(filePath, "utf8")).toBe("1\ntwo\n3\n");
});

test("stays inside the project, and out of its settings and secrets", () => {
  const base = writeFiles(tempDir(), { "project/a": "a\n", "project/.git/config": "", "other/b": "b\n" });
  const root = join(base, "project");
  symlinkSync("../other", join(root, "out"));
  symlinkSync(".git/config", join(root, "config"));
  const edits = [{ op: "append" as const, lines: "x" }];
  for (const name of ["../other/b", "out/b", "out/new", "config", ".claude/settings.json", "src/.env.local"]) {
    const filePath = `${root}/${name}`;
    expect(() => editInProject({ root, hosts: HOST_PROFILES }, { filePath, edits })).toThrow(/host's own tools/);
    expect(() =>
      editInProject({ root, hosts: HOST_PROFILES }, { filePath: join(root, "a"), edits, rename: filePath }),
    ).toThrow(/host's own tools/);
    expect(() => readInProject({ root, hosts: HOST_PROFILES }, { filePath, offset: 1, limit: 1 })).toThrow(
      /host's own tools/,
    );
  }
  expect(() => editInProject({ root, hosts: HOST_PROFILES }, { filePath: "a", edits })).toThrow(/absolute/);
});
