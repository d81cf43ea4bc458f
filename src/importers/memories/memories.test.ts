import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { buffer } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import Database from "better-sqlite3";
import tar from "tar-stream";
import { describe, expect, test } from "vitest";
import { tempDir, tempRepo, writeFiles } from "../../../test/support/home.js";
import { databaseOf, jsonl, said, tempImports } from "../../../test/support/imports.js";
import { relatedMemories, unlink } from "../../memory/links.js";
import { retireMemory, updateMemory } from "../../memory/memories.js";
import { mergeScopes } from "../../memory/merge.js";
import { purgeMemory } from "../../memory/purge.js";
import { getSession } from "../../memory/sessions.js";
import { findHistory } from "../../runtime/importers.js";
import { ImportReport } from "../importer.js";
import { mergeOffers } from "../merges.js";
import { importEnvelope } from "./engram.js";

const exported = (document) => join(writeFiles(tempDir(), { "export.json": document }), "export.json");
const session = {
  id: "s1",
  project: "shop",
  directory: "/example/shop",
  started_at: "2026-02-01 09:00:00",
  summary: "Ports.",
};
const observation = (id, more = {}) => ({
  ...{ id, session_id: "s1", type: "decision", title: `Title ${id}`, content: `Content ${id}`, project: "shop" },
  ...{ scope: "project", created_at: `2026-02-01 09:0${id % 10}:00`, ...more },
});
const prompt = { id: 1, session_id: "s1", content: "Which port?", created_at: "2026-02-01 09:00:30" };

describe("Engram", () => {
  const observations = [
    observation(1, {
      sync_id: "a",
      content: "Use token=abc123def456",
      topic_key: "db/port",
      updated_at: "2026-02-03 00:00:00",
    }),
    observation(2, { sync_id: "b", type: "Gotcha", project: null, scope: "personal" }),
    observation(3, { deleted_at: "2026-02-02 00:00:00" }),
    observation(4, { created_at: "01/02/2026" }),
  ];
  const relations = [
    { source_id: "a", target_id: "b", relation: "conflicts_with", judgment_status: "judged" },
    { source_id: "b", target_id: "a", relation: "supersedes", judgment_status: "pending" },
  ];
  const database = () =>
    databaseOf({ sessions: [session], observations, user_prompts: [prompt], memory_relations: relations });
  const file = () => exported({ version: "0.2.0", sessions: [session], observations, prompts: [prompt], relations });

  test.each([
    ["database", database, file, /other.db: observations 4$/],
    ["export", file, database, /export.json: observations\[3\]$/],
  ])("its %s", async (_kind, input, other, place) => {
    const { run, memories, sources, ledger } = await tempImports();
    expect(await run(input())).toMatchObject({
      ...{ imported: 5, skipped: 3, formats: { engram: 1 } },
      problems: [{ place: expect.stringMatching(place), message: expect.stringContaining("created_at") }],
    });
    const stored = await memories("shop");
    expect(stored).toMatchObject([
      {
        content: "Use token=[REDACTED]",
        created_at: "2026-02-01T09:01:00.000Z",
        updated_at: "2026-02-03T00:00:00.000Z",
      },
      { type: "manual", tags: ["gotcha"], personal: true, origin: "import", session_id: "s1" },
    ]);
    expect((await relatedMemories(ledger, stored[0])).links).toMatchObject([{ type: "contradicts" }]);
    expect(await sources("shop")).toMatchObject([{ content: "Which port?", author: "user" }]);
    expect(await getSession(ledger, "s1")).toMatchObject({ scope_id: "shop", summary: "Ports." });
    await mergeScopes(ledger, "shop", "git:example.com/shop");
    expect(await run(other())).toMatchObject({ imported: 0 });
  });

  test("a change at the origin is a new revision, while an edit, a retirement or a purge here stands", async () => {
    const { run, memories, ledger } = await tempImports();
    const version = (more) =>
      exported({ observations: [1, 2, 3, 4].map((id) => observation(id, { title: `${id}`, ...more })) });
    await run(version({}));
    const [, edited, retired, purged] = await memories("shop");
    await updateMemory(ledger, edited, { content: "Mine" });
    await retireMemory(ledger, retired);
    await purgeMemory(ledger, purged);
    expect(await run(version({ content: "Newer", updated_at: "2026-02-02 00:00:00" }))).toMatchObject({
      imported: 1,
      purged: 1,
    });
    expect(await run(version({}))).toMatchObject({ imported: 0 });
    expect(await memories("shop")).toMatchObject([{ content: "Newer", revision: 2 }, { content: "Mine" }]);
    expect(await run(version({}), { includePurged: true })).toMatchObject({ imported: 1 });
    expect(await run(version({}), { includePurged: true })).toMatchObject({ imported: 0 });
  });

  test("nothing of a title or a text that is too long is lost", async () => {
    const { run, memories, sources } = await tempImports();
    const [title, content] = ["long title ".repeat(40).trim(), `${"word ".repeat(20_000)}end`];
    const path = exported({ observations: [observation(1, { title }), observation(2, { content })] });
    await run(path);
    const [titled, long] = await memories("shop");
    expect(titled.content).toBe(`${title}\n\nContent 1`);
    expect(await sources("shop")).toMatchObject([{ source_id: long.evidence[0], content }]);
    expect(await run(path)).toMatchObject({ imported: 0 });
  });

  test("a personal text that is too long goes on in further personal memories, and in no source", async () => {
    const { run, memories, sources } = await tempImports();
    const content = `\n${Array.from({ length: 15_000 }, (_, n) => `día ${n}`).join(" ")}`;
    const path = exported({ observations: [observation(1, { content, scope: "personal", topic_key: "diary" })] });
    expect(await run(path)).toMatchObject({ problems: [] });
    const parts = await memories("shop");
    expect(parts).toMatchObject(
      ["Title 1", "Title 1 (part 2)", "Title 1 (part 3)"].map((title) => ({ title, personal: true })),
    );
    const letters = (text) => text.replace(/\s/g, "");
    expect(letters(parts.map((part) => part.content).join(""))).toBe(letters(content));
    expect(await sources("shop")).toEqual([]);
    expect(await run(path)).toMatchObject({ imported: 0 });
  });

  test("an export that is cut short keeps the rows before the cut, and names the line", async () => {
    const text = JSON.stringify({ sessions: null, observations: [observation(1), observation(2)] }, null, 2);
    const report = await (await tempImports()).run(exported(`\uFEFF${text.slice(0, text.indexOf("Title 2"))}`));
    expect(report).toMatchObject({ imported: 1, problems: [{ place: expect.stringMatching(/export.json:18$/) }] });
  });

  test("a database in use is read with its WAL, and no file beside it is made or changed", async () => {
    const path = databaseOf({ observations: [observation(1)] });
    const files = () =>
      readdirSync(dirname(path)).map((name) => [name, readFileSync(join(dirname(path), name), "hex")]);
    const { run } = await tempImports();
    const owner = new Database(path);
    owner.pragma("journal_mode = WAL");
    owner.exec("INSERT INTO observations (id, title, content) VALUES (2, 'Only in', 'the log')");
    for (const imported of [2, 0]) {
      const before = files();
      expect(await run(path)).toMatchObject({ imported });
      expect(files()).toEqual(before);
      owner.close();
    }
  });

  test("a project is offered to the repository where it ran, else to its namesakes", async () => {
    const { run, ledger } = await tempImports();
    const sessions = [{ ...session, directory: tempRepo("https://example.com/team/store") }];
    const projects = ["shop", "Blog", "git:example.com/a/blog", "other"];
    const report = await run(
      exported({ sessions, observations: projects.map((project, id) => observation(id, { project })) }),
    );
    expect(await mergeOffers(ledger, report, { scope_id: "git:example.com/b/blog", directory: "/" })).toEqual([
      { from: "shop", into: "git:example.com/team/store" },
      { from: "Blog", into: "git:example.com/a/blog" },
      { from: "Blog", into: "git:example.com/b/blog" },
    ]);
  });
});

describe("the Go Cortex", () => {
  const rows = [
    observation(1, { confidence: 0.5, source: "ai", tags: ["db"], created_at: "2026-02-01T10:01:00.123456789+01:00" }),
    observation(2, { confidence: 0, source: "", created_at: "2026-02-01 09:02:00.5 +0000 UTC" }),
  ];
  const edges = [{ id: 1, from_obs_id: 2, to_obs_id: 1, relation_type: "follows", weight: 2 }];
  const backup = {
    "manifest.json": JSON.stringify({ format: "cortex-backup" }),
    "observations.jsonl": jsonl(
      ...rows.map((row) => ({
        ...row,
        project: { String: "shop", Valid: true },
        deleted_at: { String: "", Valid: false },
      })),
    ),
    "edges.jsonl": jsonl(...edges),
  };
  async function packed() {
    const archive = tar.pack();
    for (const [name, text] of Object.entries(backup)) archive.entry({ name }, text);
    archive.finalize();
    const path = join(tempDir(), "backup.tar.gz");
    writeFileSync(path, gzipSync(await buffer(archive)));
    return path;
  }

  test.each([
    [
      "database",
      () =>
        databaseOf({ observations: rows.map((row) => ({ ...row, tags: JSON.stringify(row.tags ?? null) })), edges }),
      1,
    ],
    ["envelope", () => exported({ version: "0.1.0", sessions: null, observations: rows, prompts: null }), 0],
    ["bare list", () => exported(rows), 0],
    ["backup", packed, 1],
    ["unpacked backup", () => writeFiles(tempDir(), backup), 1],
  ])("its %s", async (_kind, input, links) => {
    const { run, memories, ledger } = await tempImports();
    const path = await input();
    expect(await run(path)).toMatchObject({ imported: 2 + links, problems: [], formats: { "go-cortex": 1 } });
    const stored = await memories("shop");
    expect(stored).toMatchObject([
      { confidence: 0.5, origin: "ai", tags: ["db"], created_at: "2026-02-01T09:01:00.123Z" },
      { confidence: 1, origin: "import", created_at: "2026-02-01T09:02:00.500Z" },
    ]);
    for (const link of (await relatedMemories(ledger, stored[0])).links) await unlink(ledger, link);
    expect(await run(path)).toMatchObject({ imported: 0 });
  });

  test("a list of other rows is not taken for its bare list, though some have a session and a content", async () => {
    const { run } = await tempImports();
    const source = { type: "source", scope_id: "shop", session_id: "s1", content: "A prompt, and no memory" };
    const path = exported([{ format: "cortex-export", version: 2 }, source]);
    expect(await run(path)).toMatchObject({ imported: 0, ignored: [{ path }] });
  });

  test("a bare list is recognised when its first row is longer than the sample", async () => {
    const { run } = await tempImports();
    const path = exported([observation(1, { content: "herons ".repeat(12_000) })]);
    expect(await run(path)).toMatchObject({ problems: [], formats: { "go-cortex": 1 } });
  });

  test("a parsed envelope is counted by kind, and held to the caller's rights", async () => {
    const { ledger } = await tempImports();
    const envelope = { sessions: [session], observations: rows, prompts: [prompt] };
    const job = (allowed) => ({ ledger: ledger.as(ledger.store, () => allowed), report: new ImportReport() });
    await expect(importEnvelope(envelope, job(false))).rejects.toMatchObject({ code: "forbidden" });
    await expect(importEnvelope({ observations: 3 }, job(true))).rejects.toMatchObject({ code: "validation" });
    expect(await importEnvelope(envelope, job(true))).toEqual({ sessions: 1, observations: 2, prompts: 1 });
  });
});

describe("claude-mem", () => {
  const created_at = "2026-02-01T09:00:00.000Z";
  const tables = (host, observer) => ({
    sessions: [
      { id: 7, [host]: "s1", [observer]: "m1", project: "old", user_prompt: "Which port?", started_at: created_at },
    ],
    observations: [
      {
        ...{ id: 1, [observer]: "m1", project: "old", merged_into_project: "shop", type: "feature", title: "Ports" },
        ...{
          narrative: "Moved.",
          facts: '["It is 6543"]',
          concepts: '["db"]',
          files_modified: '["db.ts"]',
          created_at,
        },
      },
      {
        id: 2,
        [observer]: "m1",
        project: "shop",
        type: "sensitive",
        text: "No title",
        created_at_epoch: 1_769_936_460_000,
      },
    ],
    summaries: [
      {
        id: 1,
        [observer]: "m1",
        project: "shop",
        request: "Move it",
        learned: "Why",
        created_at: "2026-02-02T00:00:00Z",
      },
    ],
    prompts: [
      { id: 1, [host]: "s1", prompt_text: "Which port?", created_at },
      { id: 2, [host]: "s1", prompt_text: "Thanks", created_at },
    ],
  });
  const database = ({ sessions, observations, summaries, prompts }) =>
    databaseOf({ sdk_sessions: sessions, observations, session_summaries: summaries, user_prompts: prompts });

  test.each([
    ["database", () => database(tables("content_session_id", "memory_session_id"))],
    ["database before schema 17", () => database(tables("claude_session_id", "sdk_session_id"))],
    ["export", () => exported({ exportedAt: created_at, ...tables("content_session_id", "memory_session_id") })],
  ])("its %s", async (_kind, input) => {
    const { run, memories, sources } = await tempImports();
    expect(await run(input())).toMatchObject({ imported: 6, skipped: 0, formats: { "claude-mem": 1 } });
    expect(await memories("shop")).toMatchObject([
      {
        title: "Ports",
        content: "Moved.\n\n- It is 6543\n\nFiles changed: db.ts",
        tags: ["feature", "db"],
        session_id: "s1",
      },
      { title: "No title", personal: true, created_at: "2026-02-01T09:01:00.000Z" },
      { title: "Move it", content: "Learned: Why", type: "session_summary" },
    ]);
    expect(await sources("old")).toMatchObject([{ content: "Which port?" }, { content: "Thanks", session_id: "s1" }]);
    expect(await run(input())).toMatchObject({ imported: 0 });
  });

  test("a project goes where its sessions' transcripts are, and a worktree without any follows its parent", async () => {
    const { run, ledger } = await tempImports();
    const ran = { s1: "store", s2: "store", s3: "billing", s4: "store", s5: "billing" };
    for (const [sessionId, name] of Object.entries(ran)) {
      const place = { sessionId, cwd: tempRepo(`https://example.com/team/${name}`) };
      const turns = jsonl(said("user", "Which port?", place), said("assistant", "6543.", place));
      await run(writeFiles(tempDir(), { [`${sessionId}.jsonl`]: turns }));
    }
    const projects = { s1: "shop", s2: "shop/fix", gone: "shop/old", s3: "store", s4: "api", s5: "api", s6: "x/y" };
    const rows = Object.entries(projects).map(([id, project]) => ({ content_session_id: id, project, created_at }));
    const observations = rows.map((row, id) => ({ ...row, id, title: `Fact ${id}` }));
    const report = await run(databaseOf({ sdk_sessions: rows, observations }));
    const offers = await mergeOffers(ledger, report, { scope_id: "local:here", directory: "/" });
    expect(offers.map(({ from, into }) => `${from} ${into.replace("git:example.com/team/", "")}`)).toEqual([
      ...["shop store", "shop/fix store", "shop/old store", "store billing"],
      ...["api store", "api billing"],
    ]);
  });

  test.each([{ CLAUDE_MEM_DATA_DIR: "~/moved" }, { env: { CLAUDE_MEM_DATA_DIR: "~/moved" } }])(
    "its data is found where %j has moved it",
    (settings) => {
      const HOME = writeFiles(tempDir(), { ".claude-mem/settings.json": settings, "moved/claude-mem.db": "" });
      expect(findHistory({ HOME })).toEqual([{ program: "claude-mem", paths: [join(HOME, "moved/claude-mem.db")] }]);
    },
  );
});
