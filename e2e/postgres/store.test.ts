import { once } from "node:events";
import { connect, createServer } from "node:net";
import { sql } from "kysely";
import { describe, expect, onTestFinished, test } from "vitest";
import { Ledger } from "../../src/memory/ledger.js";
import { getMemory, saveMemory } from "../../src/memory/memories.js";
import { listScopes } from "../../src/memory/scopes.js";
import { createSession } from "../../src/memory/sessions.js";
import { keywordProjection } from "../../src/recall/index/projection.js";
import { ScopeCache } from "../../src/scope/cache.js";
import { putHookState } from "../../src/store/hook-state.js";
import { openPostgres } from "../../src/store/postgres/store.js";
import { asSuperuser, query, startCluster } from "./cluster.js";
import { clusterForFile, tempDatabase } from "./support.js";

const cluster = clusterForFile();
const ledgerOn = (database, tenant = "acme") =>
  new Ledger(database.storeOf(tenant), keywordProjection, new ScopeCache());
const note = { title: "Package manager", content: "We use pnpm" };

describe.each(["superuser", "owner"] as const)("connected as the %s", (as) => {
  test("replicas start together on an empty database", async () => {
    const url = await cluster.createDatabase({ as });
    const [first, ...others] = await Promise.all([1, 2, 3, 4].map(() => tempDatabase(url)));
    const { id } = await saveMemory(ledgerOn(first), "app", note);
    for (const other of others) expect(await getMemory(ledgerOn(other), { id })).toMatchObject(note);
  });

  test("a query without a tenant in it still reaches one tenant's rows only", async () => {
    const database = await tempDatabase(await cluster.createDatabase({ as }), { poolSize: 1 });
    const { id } = await saveMemory(ledgerOn(database), "app", note);
    const [own] = await database.storeOf("acme").read((db) => db.selectFrom("memories").selectAll().execute());
    expect(own).not.toHaveProperty("tenant");
    const other = database.storeOf("o'ther");
    expect(await other.read((db) => db.selectFrom("memories").selectAll().execute())).toEqual([]);
    await other.write((db) => db.deleteFrom("memories").execute());
    const planted = { tenant: "acme", scope_id: "x", known: 1, last_position: 0, created_at: "" };
    await expect(other.write((db) => db.insertInto("scopes").values(planted).execute())).rejects.toThrow(
      /row-level security/,
    );
    expect(await getMemory(ledgerOn(database), { id })).toMatchObject(note);
    expect(await database.storeOf("").read((db) => db.selectFrom("memories").selectAll().execute())).toEqual([]);
  });
});

test("every table has the policy, and no name is unique across tenants", async () => {
  const url = await cluster.createDatabase();
  const database = await tempDatabase(url);
  const open = `select relname from pg_class where relkind = 'r' and relnamespace = 'cortex'::regnamespace
    and not (relforcerowsecurity and relrowsecurity and exists (select from pg_policy where polrelid = pg_class.oid))
    order by 1`;
  expect((await query(url, open)).map((row) => row.relname)).toEqual(["cortex_format", "cortex_steps", "rate_buckets"]);

  for (const tenant of ["acme", "globex"]) {
    const ledger = ledgerOn(database, tenant);
    await createSession(ledger, "app", { id: "s1", directory: "/app" });
    const state = { session_key: "k", session_id: "s1", scope_id: "app", slot: "s", updated_at: "" };
    for (const value of ["old", tenant]) await ledger.store.write((db) => putHookState(db, { ...state, value }));
  }
  expect(await query(url, "select value from hook_state order by 1")).toEqual([{ value: "acme" }, { value: "globex" }]);
});

test("scope ids compare and sort byte for byte, whatever the database's collation", async () => {
  const ledger = ledgerOn(await tempDatabase(await cluster.createDatabase()));
  const ids = ["App", "B", "a-b", "ab", "app", "app ", "cafe\u0301", "caf\u00e9"];
  for (const id of ids.toReversed()) await saveMemory(ledger, id, note);
  expect((await listScopes(ledger)).map((scope) => scope.scope_id)).toEqual(ids);
});

test("a list may be empty, or longer than the limit on parameters", async () => {
  const ledger = ledgerOn(await tempDatabase(await cluster.createDatabase()));
  await saveMemory(ledger, "app", note);
  const count = async (operator, ids) =>
    (await ledger.store.read((db) => db.selectFrom("scopes").select("id").where("id", operator, ids).execute())).length;
  const many = Array.from({ length: 70_000 }, (_, id) => id);
  expect([await count("in", []), await count("not in", []), await count("in", many)]).toEqual([0, 1, 1]);
});

test("a deadlock is one success and one conflict", async () => {
  const ledger = ledgerOn(await tempDatabase(await cluster.createDatabase()));
  for (const id of ["a", "b"]) await saveMemory(ledger, id, note);
  let release: () => void;
  let holding = 0;
  const bothHold = new Promise<void>((resolve) => {
    release = resolve;
  });
  const cross = (first, second) =>
    ledger.write(first, async ({ db }) => {
      if (++holding === 2) release();
      await bothHold;
      await ledger.enter(db, second, "write");
      return "done";
    });
  const outcomes = await Promise.all([cross("a", "b"), cross("b", "a")].map((run) => run.catch(({ code }) => code)));
  expect(outcomes.sort()).toEqual(["conflict", "done"]);
});

test("a transaction cannot be used after its end, nor commit after a failure that was swallowed", async () => {
  const store = (await tempDatabase(await cluster.createDatabase())).storeOf("acme");
  const escaped = await store.read(async (db) => db);
  await expect(escaped.selectFrom("scopes").selectAll().execute()).rejects.toThrow(/already released/);
  const failing = (db) => db.selectFrom("scopes").selectAll().where("scope_id", "=", "\0").execute();
  await expect(store.write(failing)).rejects.toMatchObject({ code: "validation" });
  await expect(store.write((db) => failing(db).catch(() => undefined))).rejects.toThrow(/rolled back/);
});

test("a database that cannot be used is refused with the reason, and without the password", async () => {
  const newer = await cluster.createDatabase();
  await tempDatabase(newer);
  await query(newer, "update cortex_format set version = 99");
  await expect(openPostgres(newer)).rejects.toThrow(/newer version of Cortex/);

  const taken = await cluster.createDatabase();
  await query(taken, "create schema cortex; create table cortex.sessions (id int)");
  await expect(openPostgres(taken)).rejects.toThrow(/"sessions" already exists; give Cortex a database of its own/);
  expect(await query(taken, "select to_regclass('scopes') as name")).toEqual([{ name: null }]);

  const missing = await openPostgres(`${taken.replace("postgres@", "postgres:hunter2@")}_no`).catch((error) => error);
  expect(missing.message).toMatch(/^cannot reach postgres:\/\/127.* does not exist$/);
  expect(missing.message).not.toContain("hunter2");
});

test("pgvector ranks one scope's vectors of one model, and is taken up once it is installed", async () => {
  const url = await cluster.createDatabase({ as: "owner" });
  const before = ledgerOn(await tempDatabase(url));
  expect(before.store.nearestVectors).toBeUndefined();
  const vectors = [[-127, 0], [127, 0], [90, -90], [0, 0], [], [127, 0, 0]];
  for (const index of vectors.keys()) await saveMemory(before, "app", { title: "Note", content: `note ${index}` });
  const entries = await before.store.read((db) => db.selectFrom("search_entries").selectAll().orderBy("id").execute());
  const [{ scope_key }] = entries;
  const rows = entries.map(({ id }, index) => {
    return { scope_key, model: "m", entry_id: id, vector: Buffer.from(vectors[index]) };
  });
  await before.store.write((db) => db.insertInto("search_vectors").values(rows).execute());

  await query(asSuperuser(url), "create extension vector");
  const database = await tempDatabase(url);
  const nearest = (tenant, model) => {
    const store = database.storeOf(tenant);
    return store.read((db) => store.nearestVectors(db, scope_key, model, Int8Array.of(127, 0), 10));
  };
  expect(await nearest("acme", "m")).toEqual([
    { entry: entries[1].id, similarity: 1 },
    { entry: entries[2].id, similarity: expect.closeTo(Math.SQRT1_2, 4) },
    { entry: entries[0].id, similarity: -1 },
  ]);
  expect([await nearest("acme", "other"), await nearest("globex", "m")]).toEqual([[], []]);
});

test("an owner with BYPASSRLS, as hosted databases hand out, is confined as well", async () => {
  const own = await startCluster();
  onTestFinished(() => own.remove());
  const url = await own.createDatabase({ as: "owner" });
  await query(asSuperuser(url), `alter role ${new URL(url).username} bypassrls createrole`);
  await saveMemory(ledgerOn(await tempDatabase(url)), "app", note);
  const restarted = await tempDatabase(url);
  expect(await listScopes(ledgerOn(restarted))).toHaveLength(1);
  expect(await listScopes(ledgerOn(restarted, "globex"))).toEqual([]);
});

test("a connection that falls silent is given up, and the next one works", async () => {
  const url = new URL(await cluster.createDatabase());
  const port = Number(url.port);
  const links = [];
  const relay = createServer((near) => {
    const far = connect(port, "127.0.0.1");
    near.pipe(far).pipe(near);
    links.push(near, far);
  });
  await once(relay.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    for (const link of links) link.destroy();
    relay.close();
  });
  url.port = String(relay.address().port);
  const ledger = ledgerOn(await tempDatabase(url.href));
  for (const link of links) link.unpipe();
  await expect(listScopes(ledger)).rejects.toMatchObject({ code: "unavailable" });
  expect(await listScopes(ledger)).toEqual([]);
});

test("an insert that nobody waits for still fails its transaction, with its own error", async () => {
  const store = (await tempDatabase(await cluster.createDatabase(), { poolSize: 1 })).storeOf("acme");
  const scope = { scope_id: "app", known: 1, last_position: 0, created_at: "" };
  const insert = (db) => db.insertInto("scopes").values(scope).execute();
  const all = (db) => db.selectFrom("scopes").selectAll().execute();
  for (const last of [() => undefined, all]) {
    const twice = async (db) => [await insert(db), await insert(db), await last(db)];
    await expect(store.write(twice)).rejects.toMatchObject({ code: "conflict" });
  }
  expect(await store.read(all)).toEqual([]);
});

test("prepared statements recover when another replica adds a column", async () => {
  const url = await cluster.createDatabase();
  const ledger = ledgerOn(await tempDatabase(url, { poolSize: 1 }));
  await saveMemory(ledger, "app", note);
  const prepared = await ledger.store.read((db) => sql`select from pg_prepared_statements`.execute(db));
  expect(prepared.rows.length).toBeGreaterThan(0);
  await query(url, "alter table scopes add column later text");
  await expect(saveMemory(ledger, "app", note)).rejects.toMatchObject({
    code: "unavailable",
  });
  expect(await saveMemory(ledger, "app", note)).toMatchObject({ status: "duplicate" });
});
