import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { BUILT_IN_HOOKS } from "../src/features/registry.js";
import { inputFiles } from "../src/importers/files.js";
import { ImportReport } from "../src/importers/importer.js";
import { saveHandoff } from "../src/memory/handoffs.js";
import { listMemories, saveMemory, updateMemory } from "../src/memory/memories.js";
import { purgeMemory, purgeScope, purgeSession } from "../src/memory/purge.js";
import { prune } from "../src/memory/retention.js";
import { addPrompt, createSession, endSession } from "../src/memory/sessions.js";
import { appendSources, listSources } from "../src/memory/sources.js";
import { wipeIsDue } from "../src/memory/wipe.js";
import { contextInjector } from "../src/pipeline/context-injector.js";
import { readTraces } from "../src/pipeline/trace.js";
import { exportEnvelope, takeEnvelope } from "../src/replication/archive/envelope.js";
import { takeBackup } from "../src/runtime/backups.js";
import { openCortex } from "../src/runtime/cortex.js";
import { importFiles } from "../src/runtime/importers.js";
import { JOB_GROUPS } from "../src/runtime/jobs.js";
import { CortexError } from "../src/system/errors.js";
import { tempCli } from "./support/cli.js";
import { exported } from "./support/export.js";
import { tempCortex, tempDir } from "./support/home.js";
import { jsonl, said, tempImports } from "./support/imports.js";
import { purgeSource } from "./support/purge-source.js";
import { toolRig } from "./support/tool-calls.js";

/** The files of the home that hold `text`. */
const holders = ({ paths }, text) =>
  readdirSync(paths.dataDir, { recursive: true }).filter((name) => {
    const path = join(paths.dataDir, name);
    return statSync(path).isFile() && readFileSync(path).includes(text);
  });

function randomOf(seed) {
  let state = seed * 7919;
  return (below) => {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
    return Math.floor((state / 2 ** 32) * below);
  };
}

function fileOf(text) {
  const path = join(tempDir(), "input.jsonl");
  writeFileSync(path, text);
  return path;
}

async function importInto({ ledger }, path, options = {}) {
  const report = new ImportReport();
  await importFiles(inputFiles(path, report), { ledger, report, ...options });
  expect(report.problems).toEqual([]);
}

const MARKER = "zq7marker9x";
const SECRET = `move the billing module of customer ${MARKER} to the new API`;
const ALL_HOOKS = BUILT_IN_HOOKS.filter((hook) => hook !== contextInjector);
const CONFIG = { profile: "standard", truncation: { max_tokens: 500 } };

/** Sessions on every built-in hook. `told` collects what their agents were given. */
async function sessions() {
  const rig = await toolRig(ALL_HOOKS, { config: CONFIG });
  const told = [];
  const send = async (id, type, payload) => void told.push(JSON.stringify(await rig.send(type, payload, { id })));
  async function ran(id, command, output = "", failed = false) {
    const call = { ...rig.shell(command), args: { command } };
    await send(id, "PreToolUse", { call });
    await send(id, "PostToolUse", { call, output, failed });
  }
  const edited = (id, name) => send(id, "PostToolUse", { call: rig.write(name, "x"), output: "", failed: false });
  return { ...rig, told, send, ran, edited, ledger: rig.cortex.ledger };
}

describe("a marker that came through every door, among random sessions", () => {
  test.each([1, 2, 3, 4, 5, 6])("is in no byte of the home and reaches no agent (seed %i)", async (seed) => {
    const random = randomOf(seed);
    const { cortex, ledger, scopeId, root, told, send, ran, edited, settle } = await sessions();
    const prose = (count) => Array.from({ length: count }, () => `word${"abcdefgh"[random(8)]}${random(90)}`).join(" ");
    const transcript = (sessionId) =>
      fileOf(jsonl(said("user", `imported: ${SECRET}`, { sessionId, cwd: root, uuid: sessionId })));
    const own = { session_id: "marked" };
    const doors = [
      () => send("marked", "Message", { text: `Remember that the tenant is called ${MARKER}.` }),
      () => send("marked", "Message", { text: `${prose(900)} ${MARKER} ${prose(900)}` }),
      () => ran("marked", `grep -r ${MARKER} src`, `src/a.ts:1: ${MARKER}`),
      () => ran("marked", "npm test", `Error: no tenant ${MARKER}`, true),
      () => ran("marked", "make log", `${prose(900)}\n${MARKER}\n${prose(900)}`),
      () => appendSources(ledger, scopeId, [{ ...own, source_id: "api", content: `by the API: ${MARKER}` }]),
      () => addPrompt(ledger, scopeId, { ...own, content: `by a plugin: ${MARKER}` }),
      () => importInto(cortex, transcript("marked")),
      () => takeBackup(cortex.paths, 1, 3),
      async () => {
        const saved = await saveMemory(ledger, scopeId, { ...own, title: MARKER, content: `first about ${MARKER}` });
        await updateMemory(ledger, saved, { title: "Tenants", content: prose(random(600) + 1) });
      },
    ].map((open) => ({ open, at: random(12) }));

    await send("marked", "SessionStart", { source: "startup" });
    let notes = 0;
    for (let step = 0; step < 12; step++) {
      const id = `other${random(3)}`;
      await send(id, "Message", { text: prose(3 + random(60)) });
      await ran(id, `ls ${prose(1)}`, prose(random(700)));
      await send(id, "Stop", { reply: prose(3 + random(200)) });
      await saveMemory(ledger, scopeId, { title: `note ${notes++}`, content: prose(1 + random(300)) });
      for (const { open, at } of doors) if (at === step) await open();
    }
    await send("marked", "Message", { text: SECRET });
    await edited("marked", "billing.ts");
    await send("marked", "Todos", { todos: [{ text: `tell ${MARKER}`, status: "pending" }] });
    await send("marked", "Stop", { reply: `I began with ${MARKER}. The invoices still need to be moved.` });
    await settle();
    await endSession(ledger, "marked", `about ${MARKER}`);
    for (const id of ["later", "still-later"]) {
      await send(id, "SessionStart", { source: "startup" });
      await send(id, "Message", { text: "go on" });
      await edited(id, `${id}.ts`);
      await send(id, "Stop", { reply: "The refunds still need to be moved." });
      await settle();
    }
    if (random(2)) await saveHandoff(ledger, scopeId, { next_step: "refunds", line: "main" });
    await ran("reader", "cortex search billing", `${prose(900)}\n[s1] ${SECRET}\n${prose(900)}`);
    await ran("reader", "cortex search tenant", `[s1] ${SECRET}`);
    await settle();
    expect(told.splice(0).join()).toContain(MARKER);
    const [archive, envelope] = [fileOf(await exported(cortex)), await exportEnvelope(ledger)];
    const unrelated = async () => ({
      traces: await Promise.all(
        [0, 1, 2].map((n) => readTraces(ledger, `other${n}`, 999).then((all) => all.map(({ event }) => event))),
      ),
      turns: (await listSources(ledger, scopeId, { limit: 999 })).filter((row) => /^other/.test(row.session_id)),
      notes: (await listMemories(ledger, scopeId, { limit: 999 })).filter(({ title }) => /^note/.test(title)),
    });
    const before = await unrelated();

    if (seed % 3 === 0) await purgeScope(ledger, scopeId);
    else await purgeSession(ledger, scopeId, "marked");
    expect(holders(cortex, MARKER)).toEqual([]);
    if (seed % 3 !== 0) expect(await unrelated()).toEqual(before);

    for (const scope of [undefined, "elsewhere"]) {
      await importInto(cortex, archive, { scope });
      await takeEnvelope(ledger, structuredClone(envelope), scope);
      for (const id of ["marked", "resumed"]) await importInto(cortex, transcript(id), { scope });
    }
    for (const id of ["later", "still-later", "new"]) {
      await send(id, "SessionStart", { source: "resume" });
      await send(id, "Message", { text: "go on with the billing module, and name the tenant" });
      await edited(id, "more.ts");
      await send(id, "PreCompact", {});
      await send(id, "Stop", { reply: "More remains to be done." });
    }
    await settle();
    expect(told.join()).not.toContain(MARKER);
    expect(holders(cortex, MARKER)).toEqual([]);
  });
});

test("the copies that SQLite leaves when it moves rows between pages go too, and the file stays sound", async () => {
  const cortex = await tempCortex();
  const { ledger, paths } = cortex;
  const random = randomOf(1);
  const native = new Database(paths.database);
  onTestFinished(() => void native.close());
  native.pragma("secure_delete = ON");
  const put = native.prepare("INSERT OR REPLACE INTO machine (id, uuid) VALUES (?, ?)");
  native.transaction(() => {
    for (let n = 0; n < 4000; n++) put.run(random(600), (n % 2 ? `${MARKER} ` : "other text ").repeat(1 + random(60)));
  })();
  native.exec(`DELETE FROM machine WHERE uuid LIKE '${MARKER}%'; PRAGMA wal_checkpoint(TRUNCATE)`);
  const rows = () => native.prepare("SELECT * FROM machine").all();
  const before = rows();
  expect(holders(cortex, MARKER)).toEqual(["cortex.db"]);

  await ledger.store.scrub();
  expect(holders(cortex, MARKER)).toEqual([]);
  expect(rows()).toEqual(before);
  // This connection had read the pages before they were wiped.
  native.exec("UPDATE machine SET uuid = upper(uuid)");
  expect(holders(cortex, MARKER)).toEqual([]);
  expect(native.pragma("integrity_check", { simple: true })).toBe("ok");
});

describe("a wipe that is cut off", () => {
  async function cutOff(cause) {
    const cortex = await tempCortex();
    const { ledger, paths } = cortex;
    const memory = await saveMemory(ledger, "s", { title: "t", content: SECRET });
    takeBackup(paths, 1, 3);
    const { scrub } = ledger.store;
    const reader = new Database(paths.database);
    if (cause === "a reader") reader.exec("BEGIN; SELECT * FROM memories");
    vi.spyOn(ledger.store, "scrub").mockImplementationOnce(() =>
      cause === "a reader"
        ? scrub({ patienceMs: 0 })
        : Promise.reject(new CortexError("disk_full", "Nothing was saved")),
    );
    await expect(purgeMemory(ledger, memory)).rejects.toThrow(
      /^what was erased .* still on disk: (another|the disk is full\.)/,
    );
    reader.close();
    expect(holders(cortex, MARKER)).not.toEqual([]);
    return { cortex, memory };
  }

  describe.each(["a reader", "a full disk"])("by %s", (cause) => {
    test("is finished by the same purge again, which succeeds once", async () => {
      const { cortex, memory } = await cutOff(cause);
      expect(await purgeMemory(cortex.ledger, memory)).toMatchObject({ memories: 1 });
      expect(holders(cortex, MARKER)).toEqual([]);
      await expect(purgeMemory(cortex.ledger, memory)).rejects.toMatchObject({ code: "not_found" });
    });

    test("is finished by the next command", async () => {
      const { cortex } = await cutOff(cause);
      await (await openCortex(cortex.env)).close();
      expect(holders(cortex, MARKER)).toEqual([]);
    });

    test("is finished by the runtime", async () => {
      const { cortex } = await cutOff(cause);
      const job = JOB_GROUPS.flatMap((group) => group(cortex)).find(({ area }) => area === "purge");
      for (const _round of [1, 2]) await job.run(new AbortController().signal);
      expect(holders(cortex, MARKER)).toEqual([]);
      expect(await wipeIsDue(cortex.ledger)).toBe(false);
    });
  });
});

describe("a purge of one prompt", () => {
  test("takes its turn's traces and leaves the session's others, also when some are not yet stored", async () => {
    const { cortex, ledger, scopeId, send, ran, settle } = await sessions();
    for (const text of ["look at the parser", SECRET, "now the lexer", "and the printer"]) {
      await send("s1", "Message", { text });
      await ran("s1", "ls", `files for: ${text}`);
      await new Promise((resolve) => setTimeout(resolve, 2));
    }
    await settle();
    await ran("s1", "cat notes", "");
    await ran("s1", "make", SECRET);
    await purgeSource(
      ledger,
      (await listSources(ledger, scopeId, { limit: 9 })).find(({ content }) => content === SECRET),
    );
    await settle();
    const events = (await readTraces(ledger, "s1", 99)).map(({ event }) => event.text ?? event.output).filter(Boolean);
    expect(events).toEqual(
      ["look at the parser", "now the lexer", "and the printer"].flatMap((text) => [text, `files for: ${text}`]),
    );
    expect(holders(cortex, MARKER)).toEqual([]);
  });

  test("keeps that turn out of imports, and no other", async () => {
    const { cortex, ledger, sources } = await tempImports();
    const at = (minute) => ({ timestamp: `2025-03-01T10:${minute}:00.000Z` });
    const turns = [
      said("user", "an earlier question", at(10)),
      said("user", "ask Dana", at(20)),
      said("user", SECRET, at(30)),
    ];
    await importInto(cortex, fileOf(jsonl(...turns.slice(1))), { scope: "a" });
    for (const source of await sources("a")) await purgeSource(ledger, source);
    const resumed = turns.map((turn) => ({ ...turn, sessionId: "resumed" }));
    const saidAgain = said("user", "ask Dana", { sessionId: "another", ...at(50) });
    for (const scope of ["a", "b"]) {
      await importInto(cortex, fileOf(jsonl(...turns, ...resumed, saidAgain)), { scope });
      expect((await sources(scope)).map(({ session_id, content }) => `${session_id}: ${content}`).sort()).toEqual([
        "another: ask Dana",
        "resumed: an earlier question",
        "s1: an earlier question",
      ]);
    }
    await importInto(cortex, fileOf(jsonl(...turns)), { scope: "c", includePurged: true });
    expect(await sources("c")).toHaveLength(3);
  });

  test("keeps out the middle of an over-long one too", async () => {
    const { cortex, ledger, sources } = await tempImports();
    const content = `${"start ".repeat(40_000)}${MARKER}${" end".repeat(60_000)}`;
    await createSession(ledger, "a", { id: "s1", directory: "/x" });
    const path = fileOf(jsonl(said("user", content)));
    await importInto(cortex, path, { scope: "b" });
    const [ends, ...middle] = await sources("b");
    expect(middle.length).toBeGreaterThan(0);
    await purgeSource(ledger, ends);
    await importInto(cortex, path, { scope: "a" });
    expect(await sources("a")).toEqual([]);
  });
});

test("no import undoes retention", async () => {
  const { cortex, ledger, sources } = await tempImports();
  const recent = said("user", "a recent one", { timestamp: new Date().toISOString() });
  const transcript = fileOf(jsonl(said("user", "an old one"), recent));
  await importInto(cortex, transcript, { scope: "a" });
  await addPrompt(ledger, "a", { session_id: "s1", content: "an old prompt", created_at: "2025-01-01T00:00:00Z" });
  const [archive, envelope] = [fileOf(await exported(cortex)), await exportEnvelope(ledger)];
  expect(await prune(ledger, { source_days: 30, trace_days: 0 })).toMatchObject({ sources: 2 });
  for (const scope of ["a", "b"]) {
    for (const path of [archive, transcript]) await importInto(cortex, path, { scope });
    await takeEnvelope(ledger, structuredClone(envelope), scope);
    expect((await sources(scope)).map(({ content }) => content)).toEqual(["a recent one"]);
  }
});

test("the command needs --yes without a terminal, and names a scope that is not the current one", async () => {
  const { run } = tempCli();
  await run(["save", "here", "of this folder"]);
  await run(["save", "there", "of another project", "--scope", "other"]);
  expect(await run(["purge", "2"])).toMatchObject({ code: 2, stderr: expect.stringMatching(/2 in other .* --yes/) });
  expect((await run(["purge", "2", "--yes"])).stdout).toBe("Erased memories: 1, sources: 0 in other.\n");
  expect((await run(["purge", "1", "--yes"])).stdout).toBe("Erased memories: 1, sources: 0.\n");
});
