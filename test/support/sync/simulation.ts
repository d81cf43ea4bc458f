// Five laptops and a server make random edits, with skewed clocks, through a network that drops, repeats and delays
// requests. Laptops crash in the middle of a sync, and the server is restored from a backup. Everyone tries
// everything, whatever their role, and one reviewer is made a writer without being told.

import crypto from "node:crypto";
import { syncBuiltinESMExports } from "node:module";
import { expect, onTestFinished, vi } from "vitest";
import { syncStatus } from "../../../src/memory/sync/status.js";
import { sha256 } from "../../../src/scope/id.js";
import { CortexError } from "../../../src/system/errors.js";
import { editsOf, SECRET } from "./edits.js";
import { laptopOf, sharedState, type TestServer } from "./team.js";

const SCOPES = ["team/app", "team/api"];
const YEAR_MS = 365 * 24 * 3600 * 1000;

class Fault extends Error {}

function randomFrom(seed) {
  let state = (seed * 7919 + 104_729) % 2_147_483_647;
  const below = (count) => {
    state = (state * 48_271) % 2_147_483_647;
    return state % count;
  };
  return { below, pick: (list) => list[below(list.length)] };
}

/** A ledger whose process dies in its nth write, just before or just after the commit. */
function crashing(ledger, writes, afterCommit) {
  let left = writes;
  const write = async (work) => {
    if (--left < 0) throw new Fault("dead");
    const result = await ledger.store.write(async (db) => {
      const made = await work(db);
      if (left === 0 && !afterCommit) throw new Fault("crashed");
      return made;
    });
    if (left === 0) throw new Fault("crashed");
    return result;
  };
  return ledger.as({ ...ledger.store, write }, ledger.access);
}

/** Each row's head. `twins` is equal for rows that sync may join into one. */
const headRevisions = ({ ledger }) =>
  ledger.store.read(async (db) => {
    const heads = (table, name) =>
      db
        .selectFrom(table)
        .innerJoin("scopes", "scopes.id", "scope_key")
        .select(["uuid", "revision_uuid", "scope_id", "writer_id", `${name} as name`])
        .where("scope_id", "in", SCOPES);
    const memories = await heads("memories", "topic_key")
      .select(["type", "retired_at"])
      .where("personal", "=", 0)
      .execute();
    const rows = [
      ...memories,
      ...(await heads("records", "name").where("state", "not like", '%"personal":true%').execute()),
    ];
    // Only these can be refused: a candidate's revision, an experience's memory, and a retirement in a burst.
    const isGuarded = (row) => !row.type || row.type === "experience" || row.retired_at !== null;
    return rows.map((row) => ({
      ...row,
      twins: row.name ? `${row.scope_id} ${row.name}` : row.uuid,
      guarded: isGuarded(row),
    }));
  });

/** A memory that was made personal still hides, on its own laptop, what it had superseded. */
const supersededByPersonal = ({ ledger }) =>
  ledger.store.read(async (db) => {
    const links = db
      .selectFrom("links")
      .innerJoin("memories as newer", "newer.id", "from_row")
      .innerJoin("memories as older", "older.id", "to_row");
    const hiding = links
      .where("links.type", "=", "supersedes")
      .where("newer.personal", "=", 1)
      .where("newer.retired_at", "is", null);
    return (await hiding.select("older.uuid").execute()).map(({ uuid }) => uuid);
  });

/** A writer erases only its own work, and neither starts nor ends a rule. */
function expectNothingTaken(before, after, isOwn) {
  const left = new Set([...after.memories, ...after.records].map(({ uuid }) => uuid));
  const erased = [...before.memories, ...before.records].filter(({ uuid }) => !left.has(uuid));
  expect(
    erased.flatMap(({ revisions }) => revisions.filter(({ uuid }) => !isOwn(uuid))),
    "erased by a writer",
  ).toEqual([]);
  const approved = ({ records }) => new Set(records.flatMap(({ status, name }) => (status === "approved" ? name : [])));
  expect(approved(after)).toEqual(approved(before));
}

/** UUIDs break ties between revisions, so they have to follow from the seed too. */
function seedUuids(seed) {
  let count = 0;
  const next = () => sha256(`${seed} ${++count}`).replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, "$1-$2-4$3-8$4-$5");
  const { randomUUID } = crypto;
  crypto.randomUUID = next;
  syncBuiltinESMExports();
  onTestFinished(() => {
    crypto.randomUUID = randomUUID;
    syncBuiltinESMExports();
  });
}

/** Returns how often each fault struck, and how many conflicts were left. */
export async function simulate(server: TestServer, seed: number, steps: number) {
  seedUuids(seed);
  const random = randomFrom(seed);
  const { below, pick } = random;
  const laptops = [];
  for (const role of ["admin", "review", "review", "write", "write"]) {
    const laptop = await laptopOf(server, role, { sources: true });
    laptops.push(Object.assign(laptop, { role, skew: (below(21) - 10) * YEAR_MS, offline: 0 }));
  }
  const removed = [];
  const edits = Object.entries(editsOf(random, removed)).flatMap(([name, [weight, run]]) =>
    Array(weight).fill({ name, run }),
  );
  /** Every revision that a write has reported as stored, with its row. */
  const acknowledged = new Map();
  const delayed = [];
  const struck = {
    dropped: 0,
    unanswered: 0,
    repeated: 0,
    delayed: 0,
    crashed: 0,
    offline: 0,
    restored: 0,
    forbidden: 0,
  };
  /** Where each revision was made. The test keeps its own record, so as not to rely on the server's. */
  const makers = new Map();
  /** The rows of which the server has refused a change, and those that a restore brought back. */
  const [refused, refusedPurges, broughtBack] = [new Set(), new Set(), new Set()];

  /** Checks what each of a laptop's pushes does to the server. */
  function watch(laptop) {
    const { remote, role } = laptop;
    const push = async (request) => {
      const risky = role === "write" && request.entries.some(({ type }) => ["tombstone", "candidate"].includes(type));
      const before = risky && (await sharedState(server));
      const reply = await remote.push(request);
      for (const { index } of reply.refused?.filter(({ final }) => final) ?? []) {
        const { type, uuid } = request.entries[index];
        refused.add(uuid);
        if (type === "tombstone") refusedPurges.add(uuid);
      }
      if (before)
        expectNothingTaken(before, await sharedState(server), (uuid) => (makers.get(uuid) ?? laptop) === laptop);
      return reply;
    };
    laptop.remote = { ...remote, push };
  }
  laptops.forEach(watch);

  const network = async (call) => {
    const fault = ["dropped", "unanswered", "repeated", "delayed"][below(20)];
    if (fault) struck[fault]++;
    if (fault === "delayed") delayed.push(call);
    if (fault === "unanswered" || fault === "repeated") await call();
    if (fault && fault !== "repeated") throw new Fault(fault);
    return call();
  };
  const survive = (kind) => (error) => {
    if (!(error instanceof kind) || error.code === "unavailable") throw error;
  };

  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => void vi.useRealTimers());
  const start = Date.now();
  const [backupAt, restoreAt] = [below(steps >> 1), (steps >> 1) + below(steps >> 2)];
  const demoted = await server.remote("write");
  let restore = async () => {};
  for (let step = 0; step < steps; step++) {
    const laptop = pick(laptops);
    vi.setSystemTime(start + step * 1000 + laptop.skew);
    if (step === backupAt) restore = await server.backup();
    if (step === restoreAt) {
      // What was written on the server itself can be healed only from a laptop that has pulled it.
      await laptops[0].sync();
      await restore();
      struck.restored++;
      for (const { uuid } of await headRevisions(server)) broughtBack.add(uuid);
    }
    if (step === steps >> 2) watch(Object.assign(laptops[2], { role: "write", remote: demoted }));
    const draw = below(100);
    if (draw < 62) {
      const { name, run } = pick(edits);
      const where = draw < 6 && !["personal", "turnPersonal", "unshared", "derived"].includes(name) ? server : laptop;
      await run(where.ledger, pick(SCOPES)).catch((error) => {
        survive(CortexError)(error);
        struck.forbidden += Number(error.code === "forbidden");
      });
      for (const head of await headRevisions(where)) {
        if (!head.writer_id && !acknowledged.has(head.revision_uuid)) makers.set(head.revision_uuid, where);
        acknowledged.set(head.revision_uuid, head);
      }
    } else if (draw < 65) {
      laptop.offline = step + below(steps >> 2);
    } else if (draw < 69) {
      await delayed.shift()?.();
    } else if (laptop.offline > step) {
      struck.offline++;
    } else {
      const crashes = draw < 76;
      const ledger = crashes ? crashing(laptop.ledger, 1 + below(5), below(2) === 0) : laptop.ledger;
      await laptop.sync({ limit: pick([2, 7, 500]) }, network, ledger).catch(survive(Fault));
      if (crashes) await laptop.reopen();
      struck.crashed += Number(crashes);
    }
  }
  vi.useRealTimers();

  for (let round = 0; round < 3; round++) for (const laptop of laptops) await laptop.sync();
  const agreed = await sharedState(server);
  for (const laptop of laptops) {
    const hidden = await supersededByPersonal(laptop);
    expect(await sharedState(laptop)).toEqual({
      ...agreed,
      indexed: agreed.indexed.filter((uuid) => !hidden.includes(uuid)),
    });
    expect(laptop.sent.join()).not.toContain(SECRET);
    const requests = laptop.sent.length;
    expect(await laptop.sync()).toMatchObject({ pulled: 0, pushed: 0 });
    expect(laptop.sent.length, "an idle sync is one request").toBe(requests + 1);
    expect(await syncStatus(laptop.ledger, { scopes: ["team/*"], sources: true })).toMatchObject({ pending: 0 });
  }

  const rows = [...agreed.memories, ...agreed.records];
  const present = new Set(rows.flatMap((row) => [row.uuid, ...row.revisions.map(({ uuid }) => uuid)]));
  expect(JSON.stringify(agreed)).not.toContain(SECRET);
  const cameBack = ({ uuid }) => refused.has(uuid) || broughtBack.has(uuid);
  for (const row of removed)
    if (!row.withdrawn && !cameBack(row)) expect(present, "a purged row").not.toContain(row.uuid);
  const purges = await server.ledger.store.read((db) =>
    db.selectFrom("changes").select("uuid").where("op", "=", "purge").execute(),
  );
  const heads = [...acknowledged.values()];
  const named = ({ uuid }, list) => list.some((row) => row.uuid === uuid);
  // A purge takes along the rows that were joined with its own, and their unsent edits even if it is refused.
  const foldable = new Set(heads.filter((head) => named(head, removed)).map(({ twins }) => twins));
  const excused = (head) =>
    named(head, removed) ||
    (refused.has(head.uuid) && head.guarded) ||
    (foldable.has(head.twins) && (named(head, purges) || refusedPurges.has(head.uuid)));
  expect(
    heads.filter((head) => !present.has(head.revision_uuid) && !excused(head)),
    "lost revisions",
  ).toEqual([]);
  const kept = heads.filter((head) => present.has(head.revision_uuid)).length;
  return { ...struck, rolledBack: refused.size, kept, conflicts: rows.filter((row) => row.contested).length };
}
