import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { expect, test } from "vitest";
import { actionCapture } from "../src/features/memory/action-capture.js";
import { capture } from "../src/features/memory/capture.js";
import { maskDefinition } from "../src/gateway/mask.js";
import { saveMemory } from "../src/memory/memories.js";
import { listSources } from "../src/memory/sources.js";
import { maskedInScope } from "../src/pipeline/session/masked.js";
import { sessionTracker } from "../src/pipeline/session/tracker.js";
import { readTraces } from "../src/pipeline/trace.js";
import { jsonLog } from "../src/system/log.js";
import { redactingWith } from "../src/text/redact.js";
import { tempCli } from "./support/cli.js";
import { tempDir, writeFiles } from "./support/home.js";
import { hookRig } from "./support/hooks.js";
import { jsonl, said, tempImports } from "./support/imports.js";

const SECRET = "zq7wombat4kx9";

/** The files below a folder that hold the text. */
const holding = (folder, text) =>
  readdirSync(folder, { recursive: true }).filter(
    (name) => statSync(join(folder, name)).isFile() && readFileSync(join(folder, name)).includes(text),
  );
const shell = (command) => ({ id: command.slice(0, 4), name: "Bash", kind: "shell", command, args: { command } });
const contents = async (ledger, scopeId) =>
  (await listSources(ledger, scopeId, { limit: 10, actions: true })).map(({ content }) => content).reverse();

test("a value stays masked for its session, across a restart, and is in no file", async () => {
  const rig = await hookRig([sessionTracker, actionCapture, capture]);
  await rig.send("Message", { text: `the staging password is ${SECRET}` });
  await rig.restart();
  await rig.send("PostToolUse", {
    call: shell(`./connect ${SECRET}`),
    output: `Error: ${SECRET} refused`,
    failed: true,
    exitCode: 1,
  });
  await rig.send("Todos", { todos: [{ text: `retry ${SECRET}`, status: "pending" }] });
  await rig.send("Stop", { reply: `I tried ${SECRET}.` });
  await rig.settle();
  expect(await contents(rig.cortex.ledger, rig.scopeId)).toEqual([
    "the staging password is [REDACTED]",
    "$ ./connect [REDACTED]\nexit 1\nError: [REDACTED] refused",
    "I tried [REDACTED].",
  ]);
  expect(holding(rig.cortex.paths.dataDir, SECRET)).toEqual([]);
  await rig.send("Stop", { reply: `Build ${SECRET}.` }, { id: "another" });
  expect((await contents(rig.cortex.ledger, rig.scopeId)).at(-1)).toBe(`Build ${SECRET}.`);
});

test("a memory saved without a session loses the values that the scope's sessions had masked", async () => {
  const rig = await hookRig([capture]);
  await rig.send("Message", { text: `DB_PASS=${SECRET}` });
  await rig.settle();
  const masked = await maskedInScope(rig.cortex, rig.scopeId);
  const note = { title: "Login", content: `type ${SECRET}` };
  const saved = await redactingWith(masked, () => saveMemory(rig.cortex.ledger, rig.scopeId, note));
  expect(saved.content).toBe("type [REDACTED]");
});

test("a trace holds nothing of a file that was read, and a secret from one stays masked", async () => {
  const rig = await hookRig([capture]);
  const read = { id: "1", name: "Read", kind: "read", path: join(rig.root, ".env"), args: {} };
  await rig.send("PostToolUse", { call: read, output: `# pelican\nDB_PASS=${SECRET}`, failed: false });
  await rig.send("PostToolUse", { call: shell("head notes.txt"), output: "pelican", failed: false });
  await rig.send("PostToolUse", { call: shell("npm test"), output: "3 passed", failed: false });
  await rig.send("Stop", { reply: `It has ${SECRET}.` });
  await rig.settle();
  const traces = await readTraces(rig.cortex.ledger, "s1", 10);
  expect(traces.map(({ event }) => event.output ?? event.reply)).toEqual(["", "", "3 passed", "It has [REDACTED]."]);
});

test("an import masks a repeated value as the hooks do", async () => {
  const imports = await tempImports();
  const lines = jsonl(said("user", `DB_PASS=${SECRET}`), said("assistant", `Using ${SECRET}.`));
  const { scopes } = await imports.run(join(writeFiles(tempDir(), { "a.jsonl": lines }), "a.jsonl"));
  expect(await contents(imports.ledger, [...scopes.keys()][0])).toEqual(["DB_PASS=[REDACTED]", "Using [REDACTED]."]);
});

test("the log and the list of MCP servers mask secrets", () => {
  const lines = [];
  jsonLog((line) => lines.push(line)).failure("sync", new Error(`cannot reach postgres://app:${SECRET}@db/x`));
  expect(JSON.parse(lines[0]).message).toBe("cannot reach postgres://app:[REDACTED]@db/x");
  for (const args of [
    ["--db-pass", SECRET],
    ["mysql", `-p${SECRET}`],
    ["-p", SECRET],
    ["--dsn", `root:${SECRET}@tcp(h)/a`],
    [`Server=h;Pwd=${SECRET}`],
  ]) {
    const { target } = maskDefinition({ type: "stdio", command: "server", args: [...args, "-p", "8080"], env: {} });
    expect(target).not.toContain(SECRET);
    expect(target).toMatch(/^server .* -p 8080$/);
  }
});

test("save says what it masked, and no output carries control or direction characters", async () => {
  const { run } = tempCli();
  expect((await run(["save", "Login", `DB_PASS=${SECRET}`])).stdout).toContain(
    "1 secret or private part was stored as [REDACTED]",
  );
  expect((await run(["save", "a\u202eb", "c\u001b[2J\u009bd"])).stdout).not.toContain("REDACTED");
  for (const args of [
    ["show", "2"],
    ["list", "--json"],
    ["export", "--format", "markdown"],
    ["export"],
    ["session", "show", "a\u001b"],
  ]) {
    const { stdout, stderr } = await run(args);
    expect(stdout + stderr).toMatch(/\uFFFD|\\u202e|\\u001b/);
    expect(stdout + stderr).not.toMatch(/[^\P{Cc}\n\t]|\u202e/u);
  }
});

test("doctor finds what an earlier version stored, and redact takes it out of every file", async () => {
  const { run, json, paths } = tempCli();
  // Stored and indexed as harmless words, and then given the name that an earlier version did not know.
  await run(["save", "Staging", `DB_NAME=${SECRET} opens the pelican database`]);
  await run(["save", "Again", `connect with ${SECRET}`]);
  const db = new Database(paths.database);
  db.exec("update memories set content = replace(content, 'DB_NAME', 'DB_PASS')");
  db.exec("update memory_revisions set state = replace(state, 'DB_NAME', 'DB_PASS')");
  db.close();
  mkdirSync(join(paths.stateDir, "outputs"), { recursive: true });
  writeFileSync(join(paths.stateDir, "outputs", "a.txt"), `got ${SECRET}`);

  expect((await run(["doctor"])).stdout).toMatch(/stored unmasked in 2 rows \(#1.*cortex redact/s);
  expect((await run(["redact"])).stderr).toContain("--yes");
  expect(await json(["redact", "--yes"])).toEqual({ rows: 4, files: 1, masked: true });
  expect([...holding(paths.dataDir, SECRET), ...holding(paths.stateDir, SECRET)]).toEqual([]);
  expect((await json(["search", "pelican"])).hits[0].content).toBe("DB_PASS=[REDACTED] opens the pelican database");
  expect(await json(["redact", "--yes"])).toEqual({ rows: 0, files: 0, masked: false });
}, 60_000);
