// A server and its laptops, for the tests that run both on SQLite in this process and on a real team server.
import crypto from "node:crypto";
import { copyFileSync } from "node:fs";
import { onTestFinished } from "vitest";
import type { Ledger } from "../../../src/memory/ledger.js";
import { mergeScopes } from "../../../src/memory/merge.js";
import { servePull, servePush } from "../../../src/memory/sync/server.js";
import { accessOf, writerOf } from "../../../src/memory/tokens.js";
import type { Right } from "../../../src/model/rights.js";
import { pullSchema, pushSchema } from "../../../src/model/sync.js";
import type { Remote } from "../../../src/replication/sync/remote.js";
import { sync } from "../../../src/replication/sync/sync.js";
import { openCortex } from "../../../src/runtime/cortex.js";
import { validate } from "../../../src/system/validate.js";
import { tempHome } from "../home.js";

export interface TestServer {
  /** With every right. It is another one after a restore. */
  readonly ledger: Ledger;
  /** A new token. */
  remote(role: Right, scopes?: string[], name?: string): Promise<Remote>;
  /** Returns the function that puts the backup in the database's place. */
  backup(): Promise<() => Promise<void>>;
}

/** A home whose database can be closed and opened again. */
async function reopenable() {
  const { env, paths } = tempHome();
  let cortex = await openCortex(env);
  onTestFinished(() => cortex.close());
  async function reopen(between = () => {}) {
    await cortex.close();
    between();
    cortex = await openCortex(env);
  }
  let backups = 0;
  return {
    paths,
    reopen,
    get cortex() {
      return cortex;
    },
    get ledger() {
      return cortex.ledger;
    },
    search: async (scope_id, query) =>
      (await cortex.recall.search(cortex.ledger, { scope_id, query, limit: 50 })).hits.map((hit) => hit.content),
    async backup() {
      const copy = `${paths.database}.${++backups}`;
      await reopen(() => copyFileSync(paths.database, copy));
      return () => reopen(() => copyFileSync(copy, paths.database));
    },
  };
}

const overWire = (value) => JSON.parse(JSON.stringify(value));

/** The server's own code on SQLite, called without a network. */
export async function serverInProcess(): Promise<TestServer> {
  const home = await reopenable();
  return Object.assign(home, {
    async remote(role, scopes = ["*"], name = "") {
      const writer = writerOf({ id: crypto.randomUUID(), name });
      const ledger = () => home.ledger.as(home.ledger.store, accessOf({ role, scopes }), writer);
      return {
        pull: async (request) => overWire(await servePull(ledger(), validate(pullSchema, overWire(request)))),
        push: async (request) => overWire(await servePush(ledger(), validate(pushSchema, overWire(request)))),
        merge: async (from, into) => void (await mergeScopes(ledger(), from, into)),
      };
    },
  });
}

/** `sent` holds every request that it has made, as text. */
export async function laptopOf(server: TestServer, role: Right = "review", { name = undefined, ...settings } = {}) {
  const laptop = Object.assign(await reopenable(), {
    remote: await server.remote(role, ["*"], name),
    sent: [] as string[],
    sync(options = {}, through = (call) => call(), ledger = laptop.ledger) {
      const calls = ["pull", "push", "merge"].map((name) => [
        name,
        (...request) => {
          laptop.sent.push(JSON.stringify(request));
          return through(() => laptop.remote[name](...request));
        },
      ]);
      return sync(ledger, Object.fromEntries(calls), { scopes: ["team/*"], sources: false, ...settings, ...options });
    },
  });
  return laptop;
}

/** Syncs until every laptop has all that the others have. */
export async function syncAll(...laptops) {
  for (const laptop of [...laptops, ...laptops]) await laptop.sync();
}

/** All that replicas must agree on, without the ids that are each one's own. */
export function sharedState({ ledger }: { ledger: Ledger }) {
  return ledger.store.read(async (db) => {
    const all = (table) => db.selectFrom(table).selectAll().orderBy("uuid").execute();
    const scopes = new Map((await db.selectFrom("scopes").selectAll().execute()).map((row) => [row.id, row.scope_id]));
    const shared = async (table) =>
      (await all(table)).filter(
        (row) =>
          scopes.get(row.scope_key).startsWith("team/") &&
          !row.personal &&
          !JSON.parse(row.state ?? "{}").personal &&
          row.kind !== "checkpoint",
      );
    const plain = ({ id, scope_key, memory_row, record_row, from_row, to_row, position, state, ...row }) => ({
      ...row,
      scope: scopes.get(scope_key),
      state: state && JSON.parse(state),
    });
    const withRevisions = async (table, revisionTable, owner) => {
      const revisions = await all(revisionTable);
      return (await shared(table)).map((row) => ({
        ...plain(row),
        revisions: revisions.filter((revision) => revision[owner] === row.id).map(plain),
      }));
    };
    const ends = new Map((await shared("memories")).map((row) => [row.id, row.uuid]));
    const indexed = await db.selectFrom("search_entries").select("row_id").where("kind", "=", "memory").execute();
    const cited = await db.selectFrom("cited_paths").select(["memory_row", "path"]).execute();
    return {
      memories: await withRevisions("memories", "memory_revisions", "memory_row"),
      records: await withRevisions("records", "record_revisions", "record_row"),
      links: (await shared("links"))
        .filter((row) => ends.has(row.from_row) && ends.has(row.to_row))
        .map((row) => ({ ...plain(row), from: ends.get(row.from_row), to: ends.get(row.to_row) })),
      sources: (await shared("sources")).map(plain),
      indexed: indexed.flatMap(({ row_id }) => ends.get(row_id) ?? []).sort(),
      cited: cited
        .flatMap(({ memory_row, path }) => (ends.has(memory_row) ? `${ends.get(memory_row)} ${path}` : []))
        .sort(),
    };
  });
}
