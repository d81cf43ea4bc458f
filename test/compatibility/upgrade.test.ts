// What can happen while a SQLite database of the first release is being migrated.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { expect, onTestFinished, test } from "vitest";
import { saveHandoff } from "../../src/memory/handoffs.js";
import { HANDOFFS } from "../../src/memory/kinds/handoff.js";
import { listRecords } from "../../src/memory/records.js";
import { readRuntimeRecord } from "../../src/plugin-kit/record.js";
import { SEARCH_INDEX } from "../../src/recall/reindex.js";
import { ensureRuntime, isRuntimeAlive } from "../../src/runtime/control.js";
import { openCortex } from "../../src/runtime/cortex.js";
import { FORMAT_VERSION } from "../../src/store/schema/migrate.js";
import { openSqliteStore } from "../../src/store/sqlite/store.js";
import { tempCli } from "../support/cli.js";
import { exported } from "../support/export.js";
import { tempHome } from "../support/home.js";
import { APP } from "../support/sample-home.js";
import { FIXTURES, linesOf } from "./fixtures.js";

const RELEASE = join(FIXTURES, "0.1.0");

function releasedHome() {
  const home = tempHome();
  copyFileSync(join(RELEASE, "cortex.db"), home.paths.database);
  return { ...home, file: home.paths.database, copy: `${home.paths.database}.before-upgrade` };
}

function connect(file) {
  const database = new Database(file);
  onTestFinished(() => void database.close());
  return database;
}

function sql(file, text) {
  const database = new Database(file);
  const statement = database.prepare(text);
  const result = statement.reader ? statement.pluck().all() : statement.run();
  database.close();
  return result;
}

const formatOf = (file) => sql(file, "PRAGMA user_version")[0];
const copiesIn = ({ dataDir }) => readdirSync(dataDir).filter((name) => name.includes("before-upgrade"));

async function opened(env) {
  const cortex = await openCortex(env);
  onTestFinished(() => cortex.close());
  return cortex;
}

async function expectWhole({ env, paths }) {
  const expected = linesOf(readFileSync(join(RELEASE, "export.jsonl"), "utf8"));
  expect(linesOf(await exported(await opened(env)))).toMatchObject(expected);
  expect([formatOf(paths.database), copiesIn(paths)]).toEqual([FORMAT_VERSION, []]);
}

const upgradeInProcess = (...args) =>
  once(
    spawn(process.execPath, ["--import", "tsx", join(import.meta.dirname, "upgrade-process.ts"), ...args], {
      env: {},
      stdio: "inherit",
    }),
    "exit",
  );

test("a kill in the middle leaves the old format and a private copy, and the next start finishes", async () => {
  const home = releasedHome();
  expect(await upgradeInProcess(home.file, "die")).toEqual([null, "SIGKILL"]);
  expect(statSync(`${home.file}-wal`).size).toBeGreaterThan(1_000_000);
  expect(statSync(home.copy).mode & 0o077).toBe(0);
  const contents = "SELECT content FROM sources ORDER BY id";
  expect([formatOf(home.file), sql(home.file, contents)]).toEqual([1, sql(home.copy, contents)]);
  await expectWhole(home);
});

test("what a kill during the copy or just after the commit left behind is removed", async () => {
  const home = releasedHome();
  for (const suffix of [".partial", ".partial-journal"]) writeFileSync(home.copy + suffix, "half of a database");
  await expectWhole(home);
  copyFileSync(join(RELEASE, "cortex.db"), home.copy);
  await expectWhole(home);
});

test("a step that fails changes nothing, and the message names the copy", async () => {
  const home = releasedHome();
  const rebuilds = [{ name: "test", run: () => Promise.reject(new Error("a fault")) }];
  await expect(openSqliteStore(home.file, { rebuilds })).rejects.toThrow(/is unchanged.*before-upgrade.*a fault/);
  expect([formatOf(home.file), formatOf(home.copy)]).toEqual([1, 1]);
  await expectWhole(home);
});

test("of several processes that open it at once, one migrates and all succeed", async () => {
  const home = releasedHome();
  const exits = await Promise.all([1, 2, 3].map(() => upgradeInProcess(home.file)));
  expect(exits.map(([code]) => code)).toEqual([0, 0, 0]);
  expect(sql(home.file, "SELECT folder FROM scope_folders WHERE scope_id = 'rebuilt'")).toHaveLength(1);
  await expectWhole(home);
});

test("an older program that still has it open can no longer write, and is told why", async () => {
  const home = releasedHome();
  const older = connect(home.file);
  older.pragma("journal_mode = WAL");
  const write = older.prepare(
    "INSERT INTO changes (scope_key, entity, uuid, op, stamp) VALUES (1, 'source', 'u', 'put', 1)",
  );
  await expectWhole(home);
  expect(() => write.run()).toThrow(/Cortex was upgraded.*Restart/);
});

test("a runtime that started before the migration was due is stopped, unless a person started it", async () => {
  const { env, paths } = tempCli();
  await ensureRuntime(env);
  sql(paths.database, "DELETE FROM cortex_steps WHERE name LIKE 'tables %'");
  const record = readFileSync(paths.runtimeFile, "utf8");
  writeFileSync(paths.runtimeFile, record.replace("mode=auto", "mode=foreground"));
  await expect(openCortex(env)).rejects.toThrow(new RegExp(`pid ${readRuntimeRecord(paths).pid}.*"cortex stop"`));
  expect(isRuntimeAlive(paths)).toBe(true);
  writeFileSync(paths.runtimeFile, record);
  await opened(env);
  expect(isRuntimeAlive(paths)).toBe(false);
});

test("a declared table, column or index that the database lacks is added", async () => {
  const home = releasedHome();
  connect(home.file).exec(
    "DROP TABLE hook_traces; DROP INDEX sources_uuid; DROP INDEX records_scope_key; ALTER TABLE records DROP contested",
  );
  await opened(home.env);
  expect(sql(home.file, "SELECT DISTINCT contested FROM records")).toEqual([0]);
  const names = sql(home.file, "SELECT name FROM sqlite_schema");
  expect(names).toEqual(expect.arrayContaining(["hook_traces", "sources_uuid", "records_scope_key"]));
});

test("the search index is rebuilt when its version changes, and not before", async () => {
  const home = releasedHome();
  connect(home.file).exec("DELETE FROM search_segments; DELETE FROM search_entries");
  await (await openSqliteStore(home.file, { rebuilds: [{ ...SEARCH_INDEX, name: "search index 1" }] })).close();
  expect(sql(home.file, "SELECT id FROM search_entries")).toEqual([]);
  await (await openSqliteStore(home.file, { rebuilds: [{ ...SEARCH_INDEX, name: "a later index" }] })).close();
  const { ledger, recall } = await opened(home.env);
  const { hits } = await recall.search(ledger, { scope_id: APP, query: "deploying" });
  expect(hits.map((hit) => hit.content)).toContain("We deploy to Frankfurt");
});

test("hook state and traces that belonged to no scope are erased, and the others stay", async () => {
  const { file } = releasedHome();
  const columns = "INSERT INTO hook_traces (session_id, scope_id, created_at, trace)";
  sql(file, `${columns} VALUES ('a', 'cortex:unresolved', '', 'zqmarker'), ('b', 'app', '', 'kept')`);
  const slots = "INSERT INTO hook_state (session_key, session_id, scope_id, slot, value, updated_at)";
  sql(file, `${slots} VALUES ('a', 'a', 'cortex:unresolved', 's', 'zqmarker', ''), ('b', 'b', 'app', 's', 'kept', '')`);
  await (await openSqliteStore(file)).close();
  expect(sql(file, "SELECT trace FROM hook_traces")).toEqual(["kept"]);
  expect(sql(file, "SELECT value FROM hook_state WHERE slot = 's'")).toEqual(["kept"]);
  expect(readFileSync(file).includes("zqmarker")).toBe(false);
});

test.for([
  ["becomes personal", "", true],
  [
    "stays shared once it was sent",
    `insert into sync_scopes (scope_id, pushed, resend_through, sources) values ('${APP}', 9999, 0, 'off')`,
    false,
  ],
])("what the release derived %s", async ([, synced, personal]) => {
  const { env, file } = releasedHome();
  sql(file, "delete from sync_scopes");
  if (synced) sql(file, synced);
  const inApp = `scope_key = (select id from scopes where scope_id = '${APP}')`;
  const [candidate] = sql(
    file,
    `update records set session_id = 's' where kind = 'experience' and ${inApp} returning uuid`,
  );
  const [memory] = sql(
    file,
    `update memories set type = 'passive' where not personal and revision > 1 and ${inApp} returning uuid`,
  );
  const lines = linesOf(await exported(await opened(env)));
  for (const uuid of [candidate, memory]) {
    const flags = lines.filter((line) => line.uuid === uuid).map((line) => line.revision.state.personal === true);
    expect([...new Set(flags)]).toEqual([personal]);
  }
});

test.for([
  ["wrote is revised by its next", "null", true],
  ["received stands beside its next", "'received'", false],
])("a handoff that the release %s", async ([, reach, revised]) => {
  const { env, file } = releasedHome();
  sql(file, `update changes set reach = ${reach} where entity = 'handoff'`);
  const { ledger } = await opened(env);
  const [{ uuid, line, objective, from_elsewhere = false }] = await listRecords(HANDOFFS, ledger, APP, {
    kinds: ["handoff"],
  });
  const next = await saveHandoff(ledger, APP, { line, objective });
  expect([next.uuid === uuid, !from_elsewhere]).toEqual([revised, revised]);
});
