import { describe, expect, test } from "vitest";
import {
  ClaudeCode,
  createWorld,
  edit,
  HOSTS,
  native,
  OpenCode,
  OpenCode2,
  read,
  shell,
  todos,
  write,
} from "./harness/index.js";

/** Formats by making a file's text upper case. */
const FORMATTER = { shout: { command: ["sed", "-i", "s/.*/\\U&/", "$FILE"], extensions: [".shout"] } };
/** A language server that finds one error in every file. */
const LANGUAGE_SERVER = `
const send = (message) => {
  const body = JSON.stringify({ jsonrpc: "2.0", ...message });
  process.stdout.write("Content-Length: " + body.length + "\\r\\n\\r\\n" + body);
};
const range = { start: { line: 0, character: 0 }, end: { line: 0, character: 1 } };
process.stdin.on("data", (chunk) => {
  for (const body of String(chunk).split(/Content-Length: \\d+\\r\\n\\r\\n/).filter(Boolean)) {
    const { id, method, params } = JSON.parse(body);
    if (id !== undefined) send({ id, result: method === "initialize" ? { capabilities: { textDocumentSync: 1 } } : null });
    if (!/didOpen|didChange$/.test(method)) continue;
    const diagnostics = [{ range, severity: 1, message: "TOO LOUD" }];
    send({ method: "textDocument/publishDiagnostics", params: { uri: params.textDocument.uri, diagnostics } });
  }
});`;

describe.each(HOSTS)("the standard profile on $label", ({ label, drive }) => {
  async function ordinaryWork(withCortex) {
    const world = await createWorld();
    const cwd = world.repo("app", {
      ".nvmrc": "18\n",
      "README.md": "MARK_README\n",
      "src/a.js": "const port = 80;\n",
      "src/old.js": "let name = 'old';\n",
      "src/b.shout": "one\ntwo\n",
    });
    const host = drive(world);
    if (label === "opencode") host.config.formatter = FORMATTER;
    if (withCortex) await host.setup();
    const { requests, last } = await host.run({
      cwd,
      prompt: "Move to Node 20 and port 8080. Do not use ultrawork.",
      script: [
        shell("echo 20 > .nvmrc; grep -rn port .; cp src/a.js src/copy.js; git mv src/old.js src/new.js"),
        {
          calls: [
            edit("src/a.js", "const port = 80;", "const port = 8080;"),
            edit("src/copy.js", "const port = 80;", "const port = 81;"),
            edit("src/new.js", "let name = 'old';", "let name = 'new';"),
            read("src/b.shout"),
          ],
        },
        shell("sed -i s/one/uno/ src/b.shout"),
        edit("src/b.shout", "two", "dos"),
        write("repro.js", "// Added a check\nconsole.log(1);\n"),
        ...(withCortex || label === "opencode" ? [todos({ "Run the migration on production": "pending" })] : ["Done."]),
        "Done.",
        shell("touch migrated"),
      ],
    });
    const files = await world.exec("sh", ["-c", "grep -r '' --exclude-dir=.git . | sort"], { cwd });
    return { files: files.stdout, requests, last };
  }

  test("ordinary work ends with the same files as on the bare host, with no advice and no forced turn", async () => {
    const [bare, { files, requests, last }] = await Promise.all([ordinaryWork(false), ordinaryWork(true)]);
    expect(files).toBe(bare.files);
    expect(files).toContain("./.nvmrc:20\n");
    expect(files).toContain(`./src/b.shout:${label === "opencode" ? "DOS" : "dos"}\n`);
    expect(requests).toHaveLength(7);
    expect(last.text).not.toMatch(/MARK_README|Comment check|Ultrawork mode|Nothing was written|Cortex continuation/);
  });
});

test.each([
  ["1", (world) => new OpenCode(world)],
  ["2", (world) => new OpenCode2(world)],
])("with Hashline on, OpenCode %s still formats and reports diagnostics", async (version, drive) => {
  const world = await createWorld({ config: { hashline: true } });
  const cwd = world.repo("app", { "a.shout": "ONE\nTWO\nTHREE\n", "old.txt": "old\n" });
  const host = drive(world);
  host.config.formatter = FORMATTER;
  const server = world.write("server.cjs", LANGUAGE_SERVER);
  if (version === "1") host.config.lsp = { shout: { command: [process.execPath, server], extensions: [".shout"] } };
  await host.setup();
  const replace = (text, line, by) => {
    const [, pos] = text.match(new RegExp(`(\\d+#\\w+)\\|${line}`));
    return native("edit", { filePath: "a.shout", edits: [{ op: "replace", pos, lines: [by] }] });
  };

  const { last } = await host.run({
    cwd,
    prompt: "count in French",
    script: [
      read("a.shout"),
      ({ text }) => ({ calls: [replace(text, "ONE", "un"), replace(text, "THREE", "trois")] }),
      ({ text }) => replace(text, "TROIS", "quatre"),
      native("edit", { filePath: "new.shout", edits: [{ op: "append", lines: ["neuf"] }] }),
      native("move_file", { filePath: "old.txt", rename: "moved.txt" }),
      "Done.",
    ],
  });
  expect(["a.shout", "new.shout", "old.txt", "moved.txt"].map((name) => world.read(`${cwd}/${name}`))).toEqual([
    "UN\nTWO\nQUATRE\n",
    "NEUF\n",
    undefined,
    "old\n",
  ]);
  expect(JSON.stringify(last.body.messages.slice(1))).not.toContain("oldString");
  // OpenCode 2 runs no language servers.
  if (version === "1") expect(last.results[3]).toMatch(/Anchors now.*QUATRE.*TOO LOUD/s);
});

test("after Claude Code has edited an 11 MB file, a rule still holds", async () => {
  const world = await createWorld();
  const cwd = world.repo("app", { "data.csv": `id,name\n${"1234567,somebody\n".repeat(700_000)}` });
  await world.cortex(["propose", "rule", "--command", "touch", "--reason", "Leave no marks"], { cwd });
  await world.cortex(["review", "approve", "c1"], { cwd });
  const host = new ClaudeCode(world);
  await host.setup();
  const { last } = await host.run({
    cwd,
    prompt: "rename the column",
    script: [
      native("Read", { file_path: `${cwd}/data.csv`, limit: 2 }),
      edit("data.csv", "id,name", "id,owner"),
      shell("touch marked"),
      "Done.",
    ],
  });
  expect(world.read(`${cwd}/data.csv`).slice(0, 9)).toBe("id,owner\n");
  expect(last.results.at(-1)).toContain("Leave no marks");
});
