import { chmodSync, existsSync, lstatSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { applyPatch } from "diff";
import fc from "fast-check";
import { expect, test } from "vitest";
import { tempDir, writeFiles } from "../../../test/support/home.js";
import { Anchors } from "../../edit/anchors.js";
import { parseDocument } from "../../edit/document.js";
import { applySplices, locate } from "../../edit/splice.js";
import { applyEdit, hashlineChanges, planEdit } from "./tool.js";

const anchorsOf = (text) => new Anchors(parseDocument(text).lines);
const at = (text, line) => anchorsOf(text).show(line).split("|")[0];

function file(text) {
  const root = writeFiles(tempDir(), { "a.txt": text });
  const path = join(root, "a.txt");
  return {
    root,
    path,
    pos: (line) => at(text, line),
    edit: (...edits) => applyEdit({ filePath: "a.txt", edits }, root),
    read: () => readFileSync(path, "utf8"),
  };
}

test("applies all edits against the file as it was read, and returns a diff and fresh anchors", () => {
  const { pos, edit, read } = file("a\nb\nc\nd\n");
  const output = edit(
    { op: "append", lines: "last" },
    { op: "replace", pos: pos(2), end: pos(3), lines: ["B"] },
    { op: "prepend", pos: pos(2), lines: "before b\n" },
    { op: "append", pos: pos(1), lines: "after a" },
    { op: "replace", pos: pos(4), lines: null },
    { op: "prepend", lines: "first" },
  );
  expect(read()).toBe("first\na\nafter a\nbefore b\nB\nlast\n");
  expect(output).toContain("-b\n-c\n-d\n+after a");
  expect(output).toContain(`${at(read(), 5)}|B`);
});

test("a change inside a range is refused, and the fresh anchors work", () => {
  const { path, pos, edit, read } = file("a\nb\nc\n");
  writeFileSync(path, "a\nb!\nc\n");
  expect(() => edit({ op: "replace", pos: pos(1), end: pos(3), lines: "x" })).toThrow(`>>> ${at(read(), 2)}|b!`);
  expect(read()).toBe("a\nb!\nc\n");
  edit({ op: "replace", pos: at(read(), 1), end: at(read(), 3), lines: "x" });
  expect(read()).toBe("x\n");
});

test("anchors outlive an edit elsewhere that moves no line", () => {
  const { pos, edit, read } = file("a {\n}\nb {\nc\n}\n");
  edit({ op: "replace", pos: pos(1), lines: "A {" });
  edit({ op: "replace", pos: pos(3), end: pos(5), lines: "B" });
  expect(read()).toBe("A {\n}\nB\n");
});

test("an equal line that has moved to the anchor's number is not taken for it", () => {
  const { path, pos, edit } = file("a {\n}\nb {\n}\n");
  writeFileSync(path, "new {\n}\na {\n}\nb {\n}\n");
  expect(() => edit({ op: "append", pos: pos(4), lines: "x" })).toThrow(/Stale anchors at line 4/);
});

test.each([
  ["\uFEFFa\r\nb\r\n", "\uFEFFx\r\ny\r\nb\r\nz\r\n"],
  ["a\r\nb", "x\r\ny\r\nb\r\nz"],
  ["a\nb\r\n", "x\ny\nb\r\nz\r\n"],
])("keeps the mark and the line endings of %j", (before, after) => {
  const { pos, edit, read } = file(before);
  edit({ op: "replace", pos: pos(1), lines: "x\ny" }, { op: "append", lines: "z" });
  expect(read()).toBe(after);
});

test("refuses what it would have to guess at", () => {
  const { pos, edit, read, path } = file("a\nb\nc\n");
  const replace = (fields) => ({ op: "replace", pos: pos(2), lines: "x", ...fields });
  expect(() => edit(replace({ pos: "2" }))).toThrow(/not an anchor/);
  expect(() => edit(replace({ pos: "9#aaaaaa" }))).toThrow(/now has 3 lines.*:\n2#/);
  expect(() => edit(replace({ pos: pos(2).replace(/.$/, (last) => (last === "0" ? "1" : "0")) }))).toThrow(/Stale/);
  expect(() => edit(replace({ end: pos(1) }))).toThrow(/before "pos"/);
  expect(() => edit(replace({ end: pos(3) }), { op: "append", pos: pos(2), lines: "y" })).toThrow(/overlap/);
  expect(() => edit(replace({ lines: `${pos(2)}|x` }))).toThrow(/without "LINE#ID\|"/);
  expect(() => edit(replace({ lines: "b" }))).toThrow(/change nothing/);
  expect(() => edit(replace({ lines: undefined }))).toThrow(/lines/);
  expect(read()).toBe("a\nb\nc\n");
  writeFileSync(path, Buffer.from("caf\xe9\n", "latin1"));
  expect(() => edit({ op: "append", lines: "x" })).toThrow(/not UTF-8/);
});

test("creates, moves and deletes, and keeps links and modes", () => {
  const { root, path, pos, read } = file("a\n");
  chmodSync(path, 0o755);
  symlinkSync("a.txt", join(root, "link"));
  applyEdit({ filePath: "link", edits: [{ op: "replace", pos: pos(1), lines: "b" }] }, root);
  expect([read(), statSync(path).mode & 0o777, lstatSync(join(root, "link")).isSymbolicLink()]).toEqual([
    "b\n",
    0o755,
    true,
  ]);

  applyEdit({ filePath: "new/b.txt", edits: [{ op: "append", lines: "n" }] }, root);
  expect(() => applyEdit({ filePath: "new/b.txt", rename: "a.txt" }, root)).toThrow(/already exists/);
  applyEdit({ filePath: "a.txt", delete: true }, root);
  applyEdit({ filePath: "new/b.txt", rename: "a.txt" }, root);
  expect([read(), existsSync(join(root, "new/b.txt"))]).toEqual(["n\n", false]);
});

test("a plan is not written over a file that changed while the user was asked", () => {
  const { root, path, pos, read } = file("a\n");
  const plan = planEdit({ filePath: "a.txt", edits: [{ op: "replace", pos: pos(1), lines: "b" }] }, root);
  expect(applyPatch("a\n", plan.diff)).toBe("b\n");
  writeFileSync(path, "theirs\n");
  expect(plan.write).toThrow(/Stale anchors/);
  expect(read()).toBe("theirs\n");
});

test("describes a call to the guards", () => {
  const { root, path, pos } = file("a\nb\n");
  const args = { filePath: "a.txt", rename: "b.txt", edits: [{ op: "replace", pos: pos(2), lines: ["x", "y"] }] };
  expect(hashlineChanges(args, root)).toEqual([
    { path, op: "modify", movedTo: join(root, "b.txt"), edits: [{ before: "b", after: "x\ny" }] },
  ]);
});

test("an edit is exact or refused, whatever happened to the file since the read", () => {
  const line = fc.oneof(fc.constantFrom("", "}", "  }", "a", "a ", "é"), fc.stringMatching(/^[a-z ]{1,6}$/));
  const lines = fc.array(line, { maxLength: 3 });
  const meddling = fc.array(fc.tuple(fc.nat(12), fc.nat(2), lines), { maxLength: 2 });
  const outcomes = { exact: 0, refused: 0 };
  const property = fc.property(
    fc.array(line, { minLength: 1, maxLength: 12 }),
    meddling,
    fc.tuple(fc.nat(), fc.nat(), lines),
    fc.constantFrom("\n", "\r\n"),
    fc.constantFrom("", "\uFEFF"),
    (seen, others, [a, b, replacement], ending, bom) => {
      const textOf = (rows) => bom + rows.map((row) => row + ending).join("");
      const now = others.reduce((rows, [from, count, added]) => rows.toSpliced(from, count, ...added), seen);
      const [from, to] = [a % seen.length, b % seen.length].sort((x, y) => x - y);
      const edit = {
        op: "replace",
        pos: at(textOf(seen), from + 1),
        end: at(textOf(seen), to + 1),
        lines: replacement,
      };
      let splices: ReturnType<typeof locate>;
      try {
        splices = locate([edit], anchorsOf(textOf(now)));
      } catch (error) {
        expect(error.message).toMatch(/^Stale anchors/);
        expect(now).not.toEqual(seen);
        outcomes.refused++;
        return;
      }
      expect(now.slice(from, to + 1)).toEqual(seen.slice(from, to + 1));
      const expected = textOf(now.toSpliced(from, to - from + 1, ...replacement));
      expect(applySplices(parseDocument(textOf(now)), splices)).toBe(expected);
      outcomes.exact++;
    },
  );
  fc.assert(property, { numRuns: 2000 });
  expect(Math.min(outcomes.exact, outcomes.refused)).toBeGreaterThan(200);
});

test("a text with no edit comes back byte for byte", () => {
  const text = fc.string({ unit: fc.constantFrom("a", "\n", "\r", "\uFEFF", "😀") });
  fc.assert(fc.property(text, (before) => applySplices(parseDocument(before), []) === before));
});
