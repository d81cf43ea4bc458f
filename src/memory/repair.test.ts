import {
  copyFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { expect, test } from "vitest";
import { FIXTURES, linesOf } from "../../test/compatibility/fixtures.js";
import { exported } from "../../test/support/export.js";
import { tempHome } from "../../test/support/home.js";
import { APP, fillHome } from "../../test/support/sample-home.js";
import { eraseCopies, listCopies } from "../recall/forget/erase.js";
import { takeBackup } from "../runtime/backups.js";
import { openCortex } from "../runtime/cortex.js";
import { backUpLocalStore } from "../runtime/open-store.js";
import { damageOf, repairLocalStore } from "../runtime/repair.js";
import { listMemories, saveMemory, updateMemory } from "./memories.js";
import { purgeMemory, purgeSession } from "./purge.js";
import { createSession } from "./sessions.js";
import { appendSources, listSources } from "./sources.js";

const PAGE = 4096;

async function using({ env }, work) {
  const cortex = await openCortex(env);
  return work(cortex).finally(() => cortex.close());
}

const turns = (from, count) =>
  Array.from({ length: count }, (_, n) => ({
    source_id: `t${from + n}`,
    content: `pelican ${from + n} ${"größe 鳥 ".repeat(n % 50 === 7 ? 1500 : 20)}end`,
  }));

async function filledHome() {
  const home = tempHome();
  await using(home, async ({ ledger }) => {
    await fillHome(ledger);
    await appendSources(ledger, APP, turns(0, 200));
  });
  return { ...home, file: home.paths.database };
}

function query(file, text, ...values) {
  const database = new Database(file);
  try {
    return database
      .prepare(text)
      .pluck()
      .all(...values);
  } finally {
    database.close();
  }
}

const pagesOf = (file, name, type = "leaf") =>
  query(file, "SELECT pageno FROM dbstat WHERE name = ? AND pagetype = ?", name, type);

function overwrite(file, pages, filler: number | Buffer = 0) {
  const bytes = readFileSync(file);
  for (const page of pages) bytes.fill(filler, (page - 1) * PAGE, page * PAGE);
  writeFileSync(file, bytes);
}

function ownBackup({ paths }) {
  mkdirSync(join(paths.dataDir, "backups"), { recursive: true });
  const path = join(paths.dataDir, "backups", "mine.db");
  backUpLocalStore(paths, path);
  return path;
}

test("with a backup, any zeroed or garbled page of stored rows is repaired without loss", async () => {
  const home = await filledHome();
  const before = await using(home, exported);
  takeBackup(home.paths, 1, 3);
  const sound = readFileSync(home.file);
  const tables =
    "'sqlite_schema', 'scopes', 'sources', 'memories', 'memory_revisions', 'records', 'changes', 'sources_uuid'";
  const pages = query(home.file, `SELECT max(pageno) FROM dbstat WHERE name IN (${tables}) GROUP BY name, pagetype`);
  for (const [index, page] of pages.entries()) {
    writeFileSync(home.file, sound);
    overwrite(home.file, [page], index % 4 === 3 ? Buffer.from([13, 255, 0, 0, 9, 131]) : 0);
    expect(damageOf(home.paths), `page ${page}`).toMatch(/^is damaged/);
    const { kept } = await repairLocalStore(home.paths);
    expect(readFileSync(kept)).toHaveLength(sound.length);
    expect(damageOf(home.paths, { thorough: true })).toBeUndefined();
    expect(await using(home, exported), `page ${page}`).toBe(before);
  }
}, 60_000);

test("without a backup, the rows below a lost branch or a lost first page are found", async () => {
  const home = await filledHome();
  const before = await using(home, exported);
  const [schema, branches] = [pagesOf(home.file, "sqlite_schema"), pagesOf(home.file, "sources", "internal")];
  const sound = readFileSync(home.file);
  for (const pages of [branches, [1], schema.slice(0, 1)]) {
    writeFileSync(home.file, sound);
    overwrite(home.file, pages);
    await repairLocalStore(home.paths);
    const sources = (text) => linesOf(text).filter(({ type }) => type === "source");
    expect(sources(await using(home, exported)), `pages ${pages}`).toEqual(sources(before));
  }
});

test("what is lost is named, the rest keeps its ids and is found, and no id is used again", async () => {
  const home = await filledHome();
  const ids = query(home.file, "SELECT id FROM sources");
  overwrite(home.file, pagesOf(home.file, "sources").slice(-1));
  const { tables } = await repairLocalStore(home.paths);
  const lost = tables.sources.lost.map(({ id }) => id);
  expect(lost).toContain(Math.max(...ids));
  expect([...query(home.file, "SELECT id FROM sources"), ...lost].sort()).toEqual(ids.sort());
  await using(home, async ({ ledger, recall }) => {
    expect((await recall.search(ledger, { scope_id: APP, query: "pelican 12" })).hits[0].content).toMatch(
      /^pelican 12 /,
    );
    await appendSources(ledger, APP, turns(900, 1));
    expect((await listSources(ledger, APP, { limit: 1 }))[0].id).toBe(Math.max(...ids) + 1);
  });
});

test.each(["memories", "memory_revisions", "scopes"])("a lost table of %s is made from the others", async (table) => {
  const home = await filledHome();
  const gist = async ({ ledger }) =>
    (await listMemories(ledger, APP, { limit: 99 })).map(({ id, uuid, title, content }) => [id, uuid, title, content]);
  const before = await using(home, gist);
  overwrite(home.file, pagesOf(home.file, table));
  await repairLocalStore(home.paths);
  expect(await using(home, gist)).toEqual(before);
  const revised = linesOf(await using(home, exported)).flatMap((line) => (line.current ? line.uuid : []));
  expect(revised).toEqual(expect.arrayContaining(before.map(([, uuid]) => uuid)));
});

test("a memory from a backup is brought up to its later revisions", async () => {
  const home = tempHome();
  const memory = await using(home, ({ ledger }) => saveMemory(ledger, APP, { title: "Port", content: "80" }));
  takeBackup(home.paths, 1, 3);
  await using(home, ({ ledger }) => updateMemory(ledger, memory, { content: "443" }));
  overwrite(home.paths.database, pagesOf(home.paths.database, "memories"));
  await repairLocalStore(home.paths);
  expect(query(home.paths.database, "SELECT content FROM memories")).toEqual(["443"]);
});

test.each([
  [
    "is zeroed in places",
    (file) =>
      overwrite(
        file,
        ["memories", "sources", "sessions", "changes"].flatMap((table) => pagesOf(file, table)),
      ),
  ],
  ["is cut in half", (file) => truncateSync(file, readFileSync(file).length / 2)],
  ["is cut to nothing", (file) => truncateSync(file, 0)],
  ["has vanished", (file) => rmSync(file)],
])("a backup from before a purge does not revive it when the file %s", async (_name, damage) => {
  const home = await filledHome();
  const secret = await using(home, async ({ ledger }) => {
    await createSession(ledger, APP, { id: "talk", directory: "/x", summary: "zqmarker" });
    await appendSources(ledger, APP, [{ source_id: "said", session_id: "talk", content: "zqmarker" }]);
    await createSession(ledger, APP, { id: "other", directory: "/x", summary: "It was zqmarker2" });
    return saveMemory(ledger, APP, { title: "zqmarker", content: "zqmarker", personal: true });
  });
  const backup = ownBackup(home);
  await using(home, async ({ ledger }) => {
    await purgeMemory(ledger, secret);
    const handles = (await listCopies(ledger, [APP], "zqmarker2")).map(({ handle }) => handle);
    await eraseCopies(ledger, [APP], "zqmarker2", handles);
    expect(await purgeSession(ledger, APP, "talk")).toMatchObject({ own_backups: [backup] });
  });
  const count = query(home.file, "SELECT count(*) FROM sources");
  damage(home.file);
  expect((await repairLocalStore(home.paths)).backups).toEqual([backup]);
  expect(query(home.file, "SELECT count(*) FROM sources")).toEqual(count);
  expect(readFileSync(home.file).includes("zqmarker")).toBe(false);
});

test("the backup of another database is not used", async () => {
  const [home, other] = [await filledHome(), await filledHome()];
  const from = ownBackup(other);
  overwrite(home.file, pagesOf(home.file, "sources").slice(-1));
  expect(await repairLocalStore(home.paths, from)).toMatchObject({ backups: [], foreignBackups: [from] });
});

test("commits that are only in the log are kept, and a repair that was killed goes on", async () => {
  const [from, home] = [await filledHome(), tempHome()];
  const damaged = `${home.paths.database}.damaged`;
  await using(from, async ({ ledger }) => {
    await appendSources(ledger, APP, turns(500, 3));
    for (const suffix of ["", "-wal"]) copyFileSync(from.file + suffix, damaged + suffix);
  });
  overwrite(damaged, [1]);
  await repairLocalStore(home.paths);
  expect(await using(home, exported)).toBe(await using(from, exported));
  expect(existsSync(damaged)).toBe(false);
});

test.each(["sources_uuid", "sqlite_schema"])(
  "a database of 0.1.0 with a bad page of %s is repaired and upgraded",
  async (name) => {
    const home = tempHome();
    const file = home.paths.database;
    copyFileSync(join(FIXTURES, "0.1.0/cortex.db"), file);
    const expected = linesOf(readFileSync(join(FIXTURES, "0.1.0/export.jsonl"), "utf8"));
    overwrite(file, name === "sqlite_schema" ? [1] : pagesOf(file, name));
    await expect(openCortex(home.env)).rejects.toThrow("cortex repair");
    await repairLocalStore(home.paths);
    expect(linesOf(await using(home, exported))).toMatchObject(expected);
  },
);

test("the rows of 0.1.0 are recognised when the file no longer says what its tables are", async () => {
  const home = tempHome();
  const file = home.paths.database;
  copyFileSync(join(FIXTURES, "0.1.0/cortex.db"), file);
  const contents = () =>
    ["sources", "memories"].map((table) => query(file, `SELECT content FROM ${table} ORDER BY id`));
  const before = contents();
  overwrite(file, pagesOf(file, "sqlite_schema"));
  await repairLocalStore(home.paths);
  expect(contents()).toEqual(before);
});

test("a purge deletes the automatic backups and the damaged file", async () => {
  const home = await filledHome();
  const secret = await using(home, ({ ledger }) => saveMemory(ledger, APP, { title: "zqmarker", content: "zqmarker" }));
  takeBackup(home.paths, 1, 3);
  writeFileSync(join(home.paths.dataDir, "backups/auto-1-1.db.partial"), "zqmarker");
  overwrite(home.file, pagesOf(home.file, "sources_uuid").slice(0, 1));
  await repairLocalStore(home.paths);
  expect((await using(home, ({ ledger }) => purgeMemory(ledger, secret))).deleted_copies).toHaveLength(2);
  const files = readdirSync(home.paths.dataDir, { recursive: true, withFileTypes: true }).filter((each) =>
    each.isFile(),
  );
  expect(files.filter((each) => readFileSync(join(each.parentPath, each.name)).includes("zqmarker"))).toEqual([]);
});
