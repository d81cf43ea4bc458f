import { symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tempDir, writeFiles } from "../../../test/support/home.js";
import { toolRig } from "../../../test/support/tool-calls.js";
import { writeExistingFileGuard } from "./write-existing-file-guard.js";

async function guarded() {
  const files = { "a.ts": "let a = 1\n", "src/b.ts": "b\n", empty: "", ".sisyphus/plans/p.md": "p" };
  const rig = await toolRig([writeExistingFileGuard], { files });
  return {
    ...rig,
    put: (text, name = "a.ts") => writeFiles(rig.root, { [name]: text }),
    refusal: async (call, session?) => (await rig.before(call, session)).block?.reason,
  };
}

test("refuses every way of changing an unread file, by its real path", async () => {
  const { refusal, write, edit, change, shell, path, run, read } = await guarded();
  symlinkSync("a.ts", path("link"));
  for (const call of [
    write("a.ts", "x"),
    edit("link", "1", "2"),
    change("a.ts", "delete", []),
    change("empty", "modify", [], { movedTo: path("a.ts") }),
    shell("cd src && cat > ../a.ts <<EOF\nx\nEOF"),
    shell("echo x | tee a.ts"),
    shell("apply_patch <<'EOF'\n*** Begin Patch\n*** Update File: a.ts\n@@\n+x\n*** End Patch\nEOF"),
  ]) {
    expect(await refusal(call)).toContain(`${path("a.ts")} exists and you have not read it`);
  }
  await run(read("link"));
  expect(await refusal(write("a.ts", "x"))).toBeUndefined();
  expect(await refusal(write("a.ts", "x"), { id: "other" })).toBeDefined();
  expect(await refusal(write("a.ts", "x"), { subagent: "child" })).toBeDefined();
});

test("lets through what loses nothing, or is not the project's", async () => {
  const { refusal, write, change, shell, path } = await guarded();
  const outside = join(writeFiles(tempDir(), { f: "f" }), "f");
  for (const call of [
    write("new.ts", "x"),
    write("empty", "x"),
    write(outside, "x"),
    write(".sisyphus/plans/p.md", "x"),
    { ...write("a.ts", "x"), args: { overwrite: true } },
    change("a.ts", "modify", [], { movedTo: path("c.ts") }),
    shell("echo x >> a.ts; npm test > a.ts; echo x > /dev/null"),
  ]) {
    expect(await refusal(call)).toBeUndefined();
  }
});

test.each([
  ["cd src && sed -n '1,200p' b.ts", true],
  ["nl -ba src/b.ts | head -40", true],
  ["bash -lc 'cat src/*.ts'", true],
  ["rg -n b src/b.ts", true],
  ["echo cat src/b.ts; ls src/b.ts; grep -q b src/b.ts; cat src/b.ts > copy", false],
])("%j counts as a read: %s", async (command, counts) => {
  const { refusal, run, shell, edit } = await guarded();
  await run(shell(command));
  expect((await refusal(edit("src/b.ts", "b", "c"))) === undefined).toBe(counts);
});

test("a file that the prompt attaches is read, and a failed read is not", async () => {
  const { refusal, send, after, read, edit, shell } = await guarded();
  await send("Message", { text: "fix @src/b.ts, please" });
  await after(read("a.ts"), { failed: true });
  await after(shell("cat a.ts"), { failed: true, output: "The user refused." });
  expect(await refusal(edit("src/b.ts", "b", "c"))).toBeUndefined();
  expect(await refusal(edit("a.ts", "1", "2"))).toBeDefined();
});

test("notices a change since the read, across a restart, but not a mere touch", async () => {
  const { refusal, run, read, edit, put, path, restart } = await guarded();
  await run(read("a.ts"));
  await restart();
  utimesSync(path("a.ts"), 1, 1);
  expect(await refusal(edit("a.ts", "1", "2"))).toBeUndefined();
  put("let a = 33\n");
  expect(await refusal(edit("a.ts", "let", "var"))).toContain("has changed since you read it");
  await run(read("a.ts"));
  expect(await refusal(edit("a.ts", "let", "var"))).toBeUndefined();
});

test("its own edits, and formatters after them, do not lock a session out", async () => {
  const { refusal, run, shell, write, edit, put } = await guarded();
  await run(write("n.ts", "f(1)"), () => put("f(1)", "n.ts"));
  put("f(\n  1,\n);\n", "n.ts");
  expect((await run(shell("eslint --fix ."), () => put("void f(1);\n", "n.ts"))).block).toBeUndefined();
  expect((await run(edit("n.ts", "1", "2"), () => put("void f(2);\n", "n.ts"))).block).toBeUndefined();

  put("void f(2); theirs();\n", "n.ts");
  await run(shell("prettier --write ."), () => put("void f(2);\ntheirs();\n", "n.ts"));
  expect(await refusal(write("n.ts", "mine"))).toContain("has changed");
});

test("parallel edits of one file pass, while an edit that never ran excuses nothing", async () => {
  const { refusal, run, read, edit, put } = await guarded();
  await run(read("a.ts"));
  await refusal(edit("a.ts", "1", "22"));
  put("let a = 1 // theirs\n");
  expect(await refusal(edit("a.ts", "let", "var"))).toContain("has changed");
  put("let a = 22\n");
  expect(await refusal(edit("a.ts", "let", "var"))).toBeUndefined();
});

test("an anchored edit answers for itself, and does not vouch for the rest of the file", async () => {
  const { refusal, run, read, edit, write, put } = await guarded();
  await run(read("a.ts"));
  put("let a = 1\ntheirs\n");
  const args = { filePath: "a.ts", edits: [{ op: "replace", pos: "1#aaaaaa", lines: "b" }] };
  const anchored = { ...edit("a.ts", "let a = 1", "b"), name: "edit", args };
  expect((await run(anchored, () => put("b\ntheirs\n"))).block).toBeUndefined();
  expect(await refusal(write("a.ts", "b\n"))).toContain("has changed");
});
