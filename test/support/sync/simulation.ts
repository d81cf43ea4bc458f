// Five laptops and a server make random edits, with skewed clocks, through a network that drops, repeats and delays
// requests. Laptops crash in the middle of a sync, and the server is restored from a backup.
import crypto from "node:crypto";
import { syncBuiltinESMExports } from "node:module";
import { expect, onTestFinished, vi } from "vitest";
import { propose, review } from "../../../src/memory/candidates.js";
import { listConflicts, settleConflict } from "../../../src/memory/conflicts.js";
import { respondToHandoff, saveHandoff } from "../../../src/memory/handoffs.js";
import { CANDIDATES } from "../../../src/memory/kinds/candidate.js";
import { HANDOFFS } from "../../../src/memory/kinds/handoff.js";
import { linkMemories, relatedMemories, unlink } from "../../../src/memory/links.js";
import { listMemories, restoreMemory, retireMemory, saveMemory, updateMemory } from "../../../src/memory/memories.js";
import { purgeMemory, purgeRow } from "../../../src/memory/purge.js";
import { listRecords } from "../../../src/memory/records.js";
import { appendSources } from "../../../src/memory/sources.js";
import { syncStatus } from "../../../src/memory/sync/status.js";
import { sha256 } from "../../../src/scope/id.js";
import { CortexError } from "../../../src/system/errors.js";
import { laptopOf, sharedState, type TestServer } from "./team.js";

const SCOPES = ["team/app", "team/api"];
/** In every text that must never leave a laptop. */
const SECRET = "zanzibar";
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

/** Edits by how often they are drawn. One that finds nothing to work on, or that is not allowed just now, does nothing. */
function editsOf({ below, pick }, purged) {
  let counter = 0;
  const text = () => `text ${++counter}`;
  // Lists are ordered by time, which does not follow from the seed.
  const among = (rows, key) => pick(rows.sort((a, b) => key(a).localeCompare(key(b))));
  const memory = async (ledger, scope, state = "active") =>
    among(await listMemories(ledger, scope, { state, personal: false, limit: 1000 }), (row) => row.content);
  const record = async (family, ledger, scope) =>
    among(await listRecords(family, ledger, scope, {}), (row) => row.objective ?? row.command ?? row.lesson);
  const on = (find, act) => async (ledger, scope) => {
    const row = await find(ledger, scope);
    if (row) await act(ledger, row, scope);
  };
  const citations = () => [{ path: `src/${below(3)}.ts`, from: 1, to: 1, anchor: "" }];
  const handoff = (ledger, scope) => record(HANDOFFS, ledger, scope);
  const candidate = (ledger, scope) => record(CANDIDATES, ledger, scope);
  const experience = () => ({ kind: "experience", situation: "s", action: "a", outcome: "o", lesson: text() });
  return {
    save: [4, (ledger, scope) => saveMemory(ledger, scope, { title: "t", content: text(), citations: citations() })],
    upsert: [
      5,
      (ledger, scope) => saveMemory(ledger, scope, { title: "t", content: text(), topic_key: `t${below(4)}` }),
    ],
    update: [8, on(memory, (ledger, row) => updateMemory(ledger, row, { content: text(), citations: citations() }))],
    retire: [2, on(memory, (ledger, row) => retireMemory(ledger, row))],
    restore: [
      2,
      on(
        (ledger, scope) => memory(ledger, scope, "retired"),
        (ledger, row) => restoreMemory(ledger, row),
      ),
    ],
    purge: [1, on(memory, (ledger, row) => purgeMemory(ledger, row).then(() => purged.push(row)))],
    link: [
      4,
      on(memory, async (ledger, row, scope) =>
        linkMemories(ledger, row, (await memory(ledger, scope)).id, {
          type: pick(["supersedes", "references"]),
        }),
      ),
    ],
    unlink: [
      1,
      on(async (ledger, scope) => {
        const row = await memory(ledger, scope);
        return row && (await relatedMemories(ledger, row)).links[0];
      }, unlink),
    ],
    handoff: [3, (ledger, scope) => saveHandoff(ledger, scope, { line: `l${below(2)}`, objective: text() })],
    respond: [2, on(handoff, (ledger, row) => respondToHandoff(ledger, row, { action: pick(["accept", "close"]) }))],
    purgeHandoff: [1, on(handoff, (ledger, row) => purgeRow(HANDOFFS, ledger, row).then(() => purged.push(row)))],
    propose: [
      2,
      (ledger, scope) => propose(ledger, scope, pick([{ kind: "rule", command: text(), reason: "r" }, experience()])),
    ],
    source: [1, (ledger, scope) => appendSources(ledger, scope, [{ source_id: text(), content: text() }])],
    review: [
      3,
      on(candidate, (ledger, row) =>
        review(ledger, row, {
          action: pick(["approve", "approve", "reject", "retire"]),
          expected_revision: row.revision,
        }),
      ),
    ],
    settle: [
      2,
      on(
        async (ledger, scope) => among(await listConflicts(ledger, scope), (each) => each.versions[0].text),
        (ledger, each) => settleConflict(ledger, each, { keep: pick(each.versions).uuid }),
      ),
    ],
    personal: [
      1,
      (ledger, scope) => saveMemory(ledger, scope, { title: "t", content: `${SECRET} ${text()}`, personal: true }),
    ],
    turnPersonal: [
      1,
      on(memory, (ledger, row) =>
        updateMemory(ledger, row, { content: SECRET, personal: true }).then(() =>
          purged.push({ ...row, withdrawn: true }),
        ),
      ),
    ],
    unshared: [1, (ledger) => saveMemory(ledger, `private/${SECRET}`, { title: "t", content: text() })],
  };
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
        .select(["uuid", "revision_uuid", "scope_id", `${name} as name`])
        .where("scope_id", "in", SCOPES);
    const memories = await heads("memories", "topic_key").where("personal", "=", 0).execute();
    const rows = [...memories, ...(await heads("records", "name").execute())];
    return rows.map((row) => ({ ...row, twins: row.name ? `${row.scope_id} ${row.name}` : row.uuid }));
  });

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
  for (const role of ["review", "review", "review", "write", "write"]) {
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
  const struck = { dropped: 0, unanswered: 0, repeated: 0, delayed: 0, crashed: 0, offline: 0, restored: 0 };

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
    }
    const draw = below(100);
    if (draw < 62) {
      const { name, run } = pick(edits);
      if (laptop.role === "write" && ["review", "settle"].includes(name)) continue;
      const where = draw < 6 && !["personal", "turnPersonal", "unshared"].includes(name) ? server : laptop;
      await run(where.ledger, pick(SCOPES)).catch(survive(CortexError));
      for (const head of await headRevisions(where)) acknowledged.set(head.revision_uuid, head);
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
    expect(await sharedState(laptop)).toEqual(agreed);
    expect(laptop.sent.join()).not.toContain(SECRET);
    const requests = laptop.sent.length;
    expect(await laptop.sync()).toMatchObject({ pulled: 0, pushed: 0 });
    expect(laptop.sent.length, "an idle sync is one request").toBe(requests + 1);
    expect(await syncStatus(laptop.ledger, { scopes: ["team/*"], sources: true })).toMatchObject({ pending: 0 });
  }

  const rows = [...agreed.memories, ...agreed.records];
  const present = new Set(rows.flatMap((row) => [row.uuid, ...row.revisions.map(({ uuid }) => uuid)]));
  for (const { uuid, withdrawn } of removed) if (!withdrawn) expect(present, "a purged row").not.toContain(uuid);
  const purges = await server.ledger.store.read((db) =>
    db.selectFrom("changes").select("uuid").where("op", "=", "purge").execute(),
  );
  const heads = [...acknowledged.values()];
  const named = ({ uuid }, list) => list.some((row) => row.uuid === uuid);
  // A purge takes along the rows that were joined with its own.
  const foldable = new Set(heads.filter((head) => named(head, removed)).map(({ twins }) => twins));
  const excused = (head) => named(head, removed) || (foldable.has(head.twins) && named(head, purges));
  expect(
    heads.filter((head) => !present.has(head.revision_uuid) && !excused(head)),
    "lost revisions",
  ).toEqual([]);
  const kept = heads.filter((head) => present.has(head.revision_uuid)).length;
  return { ...struck, kept, conflicts: rows.filter((row) => row.contested).length };
}
