import { beforeAll, expect, test, vi } from "vitest";
import { saveMemoryIn } from "../../src/memory/memories.js";
import { syncContract } from "../../test/support/sync/contract.js";
import { simulate } from "../../test/support/sync/simulation.js";
import { contents, S, save } from "../../test/support/sync/steps.js";
import { laptopOf } from "../../test/support/sync/team.js";
import { query } from "./cluster.js";
import { clusterForFile } from "./support.js";
import { serverOnPostgres } from "./sync-server.js";

const cluster = clusterForFile();
let databaseUrl: string;
beforeAll(async () => {
  databaseUrl = await cluster.createDatabase();
});

syncContract(() => serverOnPostgres(cluster, databaseUrl));

test("five replicas converge and lose nothing", async () => {
  const counts = await simulate(await serverOnPostgres(cluster, databaseUrl), 7438, 400);
  expect(Object.keys(counts).filter((name) => counts[name] === 0)).toEqual([]);
});

test("a transaction that commits late is not skipped", async () => {
  const server = await serverOnPostgres(cluster, databaseUrl);
  const [reader, writer] = [await laptopOf(server), await laptopOf(server)];
  await save(server, "first");
  await writer.sync();

  // Another replica, as it were: it has drawn its place in the log, and has not committed.
  let commit: (value?: unknown) => void;
  const { ledger } = server;
  const late = ledger.store.write(async (db) => {
    await saveMemoryIn(await ledger.enter(db, S, "write"), { title: "Note", content: "late" });
    await new Promise((resolve) => (commit = resolve));
  });
  await vi.waitUntil(() => commit, { timeout: 60_000 });
  await save(server, "a later id, an earlier commit", {}, "team/other");
  await save(writer, "queued");
  const queued = writer.sync();
  const waiting = () => query(databaseUrl, "select 1 from pg_stat_activity where wait_event_type = 'Lock'");
  await vi.waitUntil(async () => (await waiting()).length > 0, { timeout: 60_000 });

  await reader.sync();
  expect([await contents(reader), await contents(reader, "team/other")]).toEqual([
    ["first"],
    ["a later id, an earlier commit"],
  ]);
  commit();
  await Promise.all([late, queued]);
  await reader.sync();
  for (const laptop of [reader, writer]) expect(await contents(laptop)).toEqual(["first", "late", "queued"]);
});

test("a row that the database cannot store is refused alone", async () => {
  const server = await serverOnPostgres(cluster, databaseUrl);
  const laptop = await laptopOf(server);
  // Valid, but too large for an index of PostgreSQL's.
  const path = Array.from({ length: 1024 }, (_, index) =>
    String.fromCodePoint(0x4e00 + ((index * index * 7919) % 20_000)),
  ).join("");
  await save(laptop, "before");
  const { uuid } = await save(laptop, "large", { citations: [{ path, from: 1, to: 1, anchor: "" }] });
  await save(laptop, "later");
  expect((await laptop.sync()).refused).toMatchObject([{ uuid, reason: expect.stringContaining("too large") }]);
  expect(await contents(server)).toEqual(["before", "later"]);
});
