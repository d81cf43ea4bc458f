// What sync promises, case by case. It runs against the server's code on SQLite, and against a real team server.
import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { CANDIDATES, propose, review } from "../../../src/memory/candidates.js";
import { listConflicts, settleConflict } from "../../../src/memory/conflicts.js";
import {
  EMPTY_HANDOFF,
  HANDOFFS,
  respondToHandoff,
  saveCheckpoint,
  saveHandoff,
} from "../../../src/memory/handoffs.js";
import { linkMemories } from "../../../src/memory/links.js";
import {
  getMemory,
  listMemories,
  memoryHistory,
  restoreMemory,
  retireMemory,
  saveMemory,
  updateMemory,
} from "../../../src/memory/memories.js";
import { mergeScopes } from "../../../src/memory/merge.js";
import { purgeMemory, purgeScope, purgeSource } from "../../../src/memory/purge.js";
import { listRecords } from "../../../src/memory/records.js";
import { listScopes } from "../../../src/memory/scopes.js";
import { appendSources, listSources } from "../../../src/memory/sources.js";
import { laptopOf, sharedState, syncAll, type TestServer } from "./team.js";

export const S = "team/app";

export const save = ({ ledger }, content, more = {}, scope = S) =>
  saveMemory(ledger, scope, { title: "Note", content, ...more });
/** The same row on any replica. */
export const at = ({ uuid }) => ({ id: uuid });
export const contents = async ({ ledger }, scope = S) =>
  (await listMemories(ledger, scope, { limit: 1000 })).map(({ content }) => content).sort();
const history = async ({ ledger }, memory) => (await memoryHistory(ledger, at(memory))).map(({ content }) => content);
const onDisk = ({ paths }) => ["", "-wal"].map((suffix) => readFileSync(paths.database + suffix, "latin1")).join();

export async function expectAgreement(server, ...laptops) {
  for (const laptop of laptops) expect(await sharedState(laptop)).toEqual(await sharedState(server));
}

export function syncContract(startServer: () => Promise<TestServer>) {
  async function open(role = "review") {
    const server = await startServer();
    return { server, a: await laptopOf(server, role), b: await laptopOf(server, role) };
  }

  describe("what leaves a laptop", () => {
    test("memories, links, handoffs and rules arrive whole and searchable, in pages", async () => {
      const { server, a, b } = await open();
      const old = await save(a, "deploy with capistrano");
      const citations = [{ path: "deploy.sh", from: 1, to: 2, anchor: "x" }];
      const current = await save(a, "deploy with kamal", { citations, tags: ["ops"] });
      await linkMemories(a.ledger, current, old.id, { relation_type: "supersedes" });
      await saveHandoff(a.ledger, S, { objective: "ship it", progress: [`done @ #${current.id}`] });
      const rule = await propose(a.ledger, S, { kind: "rule", command: "npm", reason: "we use pnpm" });
      await review(a.ledger, rule, { action: "approve", expected_revision: 1 });

      expect(await a.sync({ limit: 2 })).toMatchObject({ pushed: 6, pulled: 0, refused_count: 0 });
      expect(a.sent.length, "one pull, three pushes and no echo").toBe(4);
      expect(await b.sync({ limit: 2 })).toMatchObject({ pulled: 6, pushed: 0 });
      expect(b.sent.length).toBe(3);
      await expectAgreement(server, a, b);
      expect((await sharedState(b)).cited).toEqual([`${current.uuid} deploy.sh`]);
      expect((await b.search(S, "deploy")).join()).toMatch(/^(?!.*capistrano).*kamal/s);
      expect(await listRecords(CANDIDATES, b.ledger, S, { statuses: ["approved"] })).toMatchObject([
        { command: "npm" },
      ]);
    });

    test("nothing of other scopes, personal memories, checkpoints or sources does, not even an id", async () => {
      const { server, a } = await open();
      const shared = await save(a, "shared");
      const personal = await save(a, "zanzibar", { personal: true });
      const purged = await save(a, "zanzibar too", { personal: true });
      await purgeMemory(a.ledger, purged);
      await linkMemories(a.ledger, shared, personal.id, { relation_type: "references", reasoning: "zanzibar" });
      await updateMemory(a.ledger, await save(a, "zanzibar, shared by mistake"), { personal: true });
      await save(a, "elsewhere", {}, "zanzibar/app");
      await saveCheckpoint(
        a.ledger,
        S,
        { id: "s", started_at: "" },
        { ...EMPTY_HANDOFF, objective: "zanzibar" },
        false,
      );
      await appendSources(a.ledger, S, [{ source_id: "s", content: "zanzibar" }]);
      await a.sync();
      await a.sync({ full: true });
      for (const secret of ["zanzibar", personal.uuid, purged.uuid]) expect(a.sent.join()).not.toContain(secret);
      expect(await contents(server)).toEqual(["shared"]);
    });

    test("a wider glob brings the scope's past, both ways", async () => {
      const { server, a, b } = await open();
      await save(a, "from a", {}, "other/app");
      await save(server, "from the server", {}, "other/app");
      await save(server, "later");
      await syncAll(a, b);
      expect(await contents(b, "other/app")).toEqual([]);
      for (const laptop of [a, b]) await laptop.sync({ scopes: ["*"] });
      expect(await contents(b, "other/app")).toEqual(["from a", "from the server"]);
    });

    test("sources go by opt-in, earlier ones too, and a purge still follows them after it ends", async () => {
      const { server, a, b } = await open();
      const sources = (own) => [
        { source_id: "same", content: "both heard this" },
        { source_id: "clash", content: own },
      ];
      await appendSources(a.ledger, S, sources("a's text"));
      await appendSources(b.ledger, S, sources("b's text"));
      await syncAll(a, b);
      for (const laptop of [a, b, a]) await laptop.sync({ sources: true });
      const texts = async ({ ledger }) =>
        (await listSources(ledger, S, { limit: 9 })).map(({ content }) => content).sort();
      for (const each of [server, a, b]) expect(await texts(each)).toEqual(["a's text", "b's text", "both heard this"]);
      await purgeSource(
        b.ledger,
        (await listSources(b.ledger, S, { limit: 9 })).find((row) => row.source_id === "same"),
      );
      await syncAll(b, a);
      for (const each of [server, a]) expect(await texts(each)).toEqual(["a's text", "b's text"]);
    });

    test("a synced memory that is made personal is retired for the team, and can be shared again", async () => {
      const { server, a, b } = await open();
      const memory = await save(a, "first");
      await linkMemories(a.ledger, memory, (await save(a, "other")).id, { relation_type: "references" });
      await syncAll(a, b);
      await updateMemory(a.ledger, memory, { content: "zanzibar, unsent" });
      await updateMemory(a.ledger, memory, { content: "zanzibar", personal: true });
      await syncAll(a, b);
      expect(await contents(b)).toEqual(["other"]);
      await updateMemory(b.ledger, await restoreMemory(b.ledger, at(memory)), { content: "b's" });
      await syncAll(b, a);
      await a.sync({ full: true });
      expect(await getMemory(a.ledger, memory)).toMatchObject({ content: "zanzibar", scope: "personal" });
      await expectAgreement(server, a, b);

      await updateMemory(a.ledger, memory, { content: "cleaned", personal: false });
      await a.sync({ full: true });
      await b.sync();
      expect(await contents(b)).toEqual(["b's", "cleaned", "other"]);
      expect((await sharedState(b)).links).toHaveLength(2);
      expect(a.sent.join()).not.toContain("zanzibar");
    });
  });

  describe("concurrent edits", () => {
    test("are both kept, agree on a head, stay in conflict through later edits, and can be settled", async () => {
      const { server, a, b } = await open();
      const memory = await save(a, "first");
      await syncAll(a, b);
      await updateMemory(a.ledger, at(memory), { content: "a's" });
      await updateMemory(b.ledger, at(memory), { content: "b's" });
      await syncAll(a, b);
      await expectAgreement(server, a, b);
      expect((await history(b, memory)).sort()).toEqual(["a's", "b's", "first"]);

      const [stale] = await listConflicts(b.ledger, S);
      await updateMemory(a.ledger, at(memory), { tags: ["later"] });
      await syncAll(a, b);
      const [{ versions }] = await listConflicts(b.ledger, S);
      expect(versions.map(({ current, state }) => [current, state.tags])).toEqual([
        [true, ["later"]],
        [false, []],
      ]);
      const keep = versions[1].uuid;
      const seen = stale.versions.map(({ uuid }) => uuid);
      await expect(settleConflict(b.ledger, at(memory), { keep, seen })).rejects.toMatchObject({ code: "conflict" });
      await settleConflict(b.ledger, at(memory), { keep });
      await syncAll(b, a);
      expect(await contents(a)).toEqual([versions[1].state.content]);
      for (const { ledger } of [server, a, b]) expect(await listConflicts(ledger, undefined)).toEqual([]);
    });

    test("that say the same are no conflict", async () => {
      const { a, b } = await open();
      const memory = await save(a, "first");
      await syncAll(a, b);
      for (const { ledger } of [a, b]) await updateMemory(ledger, at(memory), { content: "same" });
      await syncAll(a, b);
      await updateMemory(a.ledger, at(memory), { content: "later" });
      await syncAll(a, b);
      expect(await listConflicts(b.ledger, S)).toEqual([]);
    });

    test("of one new topic become one memory with a conflict, which one purge erases whole", async () => {
      const { server, a, b } = await open();
      await save(a, "zanzibar a", { topic_key: "db" });
      const own = await save(b, "zanzibar b", { topic_key: "db" });
      await syncAll(a, b);
      await expectAgreement(server, a, b);
      expect(await contents(a)).toHaveLength(1);
      const [{ versions }] = await listConflicts(a.ledger, S);
      expect(versions.map(({ state }) => state.content).sort()).toEqual(["zanzibar a", "zanzibar b"]);
      await purgeMemory(b.ledger, own);
      await syncAll(b, a);
      for (const laptop of [a, b]) expect(onDisk(laptop)).not.toContain("zanzibar");
      expect((await sharedState(server)).memories).toEqual([]);
    });

    test("of one new line become one handoff, and finished work does not hide open work", async () => {
      const { server, a, b } = await open();
      for (const [line, closed] of [["open"], ["one", a], ["two", b]]) {
        for (const laptop of [a, b]) {
          const handoff = await saveHandoff(laptop.ledger, S, { line, objective: laptop === a ? "a's" : "b's" });
          if (laptop === closed) await respondToHandoff(laptop.ledger, handoff, { action: "close" });
        }
      }
      await syncAll(a, b);
      await expectAgreement(server, a, b);
      const lines = (await listRecords(HANDOFFS, a.ledger, S, {})).sort((x, y) => x.line.localeCompare(y.line));
      expect(lines).toMatchObject([
        { objective: "b's", status: "open" },
        { line: "open" },
        { objective: "a's", status: "open" },
      ]);
      expect(await listConflicts(a.ledger, S)).toMatchObject([{ kind: "handoff", title: "open" }]);
    });

    test("of links leave one of each, and no two memories that hide each other", async () => {
      const { server, a, b } = await open();
      const [x, y] = [await save(a, "note x"), await save(a, "note y")];
      await syncAll(a, b);
      for (const { ledger } of [a, b]) await linkMemories(ledger, at(x), y.uuid, { relation_type: "references" });
      await linkMemories(a.ledger, at(x), y.uuid, { relation_type: "supersedes" });
      await linkMemories(b.ledger, at(y), x.uuid, { relation_type: "supersedes" });
      await syncAll(a, b);
      await expectAgreement(server, a, b);
      expect(await sharedState(b)).toMatchObject({ links: [{}, {}], indexed: [x.uuid] });
    });
  });

  describe("an old replica", () => {
    test("cannot bring back a retired memory, however often it edited it", async () => {
      const { a, b } = await open();
      const memory = await save(a, "first");
      await syncAll(a, b);
      await retireMemory(a.ledger, at(memory));
      for (const content of ["one", "two", "three"]) await updateMemory(b.ledger, at(memory), { content });
      await syncAll(a, b);
      expect(await b.search(S, "three")).toEqual([]);
      expect(await listConflicts(a.ledger, S)).toMatchObject([
        { versions: [{ status: "retired" }, { status: "active" }] },
      ]);
      await restoreMemory(b.ledger, at(memory));
      await syncAll(b, a);
      expect(await contents(a)).toEqual(["first"]);
    });

    test("cannot bring back a purged one, which is erased from its file and never sent again", async () => {
      const { server, a, b } = await open();
      const memory = await save(a, "zanzibar");
      await syncAll(a, b);
      const replay = JSON.parse(a.sent[1])[0];
      await purgeMemory(a.ledger, at(memory));
      await updateMemory(b.ledger, at(memory), { content: "zanzibar again" });
      await syncAll(a, b);
      expect(await a.remote.push(replay)).toMatchObject({ applied: 0 });
      expect((await sharedState(server)).memories).toEqual([]);
      expect(onDisk(b) + b.sent.join()).not.toContain("zanzibar");
    });

    test("learns that a whole scope was purged on the server", async () => {
      const { server, a, b } = await open();
      await save(a, "zanzibar");
      await saveHandoff(a.ledger, S, { objective: "zanzibar" });
      await propose(a.ledger, S, { kind: "rule", command: "zanzibar", reason: "r" });
      await a.sync();
      await purgeScope(server.ledger, S);
      await syncAll(a, b);
      expect(onDisk(a)).not.toContain("zanzibar");
      for (const { ledger } of [server, a, b]) expect(await listScopes(ledger)).toEqual([]);
    });

    test("that was restored from its own backup gets its later work back", async () => {
      const { a } = await open();
      await save(a, "first");
      await a.sync();
      const restore = await a.backup();
      await save(a, "second");
      await a.sync();
      await restore();
      await a.sync();
      expect(await contents(a)).toEqual(["first", "second"]);
    });
  });

  describe("a restored server", () => {
    test("is healed, purges included, even when its log has grown past the cursors again", async () => {
      const { server, a, b } = await open();
      const [edited, purged] = [await save(a, "first"), await save(a, "zanzibar")];
      await syncAll(a, b);
      const restore = await server.backup();
      await updateMemory(a.ledger, edited, { content: "second" });
      await purgeMemory(a.ledger, purged);
      await save(a, "a new scope", {}, "team/new");
      await syncAll(a, b);
      await restore();
      for (const content of ["x", "y", "z"]) await updateMemory(server.ledger, at(edited), { tags: [content] });

      // The laptop that wrote it all is gone; the one that only pulled it heals the server.
      expect((await b.sync()).healed.sort()).toEqual([S, "team/new"]);
      expect(await history(server, edited)).toContain("second");
      expect(await contents(server)).toEqual(["first"]);
      expect(await contents(server, "team/new")).toEqual(["a new scope"]);
      await expectAgreement(server, b);
      expect((await b.sync()).healed).toEqual([]);
    });

    test("is noticed by a laptop that had pushed but not yet pulled", async () => {
      const { server, a } = await open();
      await save(a, "mine");
      let restore = async () => {};
      const interleaved = async (call) => {
        if (a.sent.length === 2) {
          await save(server, "theirs");
          restore = await server.backup();
        }
        if (a.sent.length === 3) throw new Error("offline");
        return call();
      };
      await expect(a.sync({}, interleaved)).rejects.toThrow("offline");
      await restore();
      await a.sync();
      expect(await contents(server)).toEqual(["mine", "theirs"]);
    });

    test("is no different from another server", async () => {
      const { server, a } = await open();
      await save(server, "pulled");
      await save(a, "pushed");
      await a.sync();
      const other = await startServer();
      a.remote = await other.remote("review");
      expect((await a.sync()).healed).toEqual([S]);
      expect(await contents(other)).toEqual(["pulled", "pushed"]);
    });
  });

  describe("merged scopes", () => {
    const OLD = "team/old";

    test("on the server are merged on each laptop, with what was not yet sent", async () => {
      const { server, a, b } = await open();
      const memory = await save(a, "first", {}, OLD);
      await a.sync();
      await updateMemory(a.ledger, memory, { content: "second" });
      await mergeScopes(server.ledger, OLD, S);
      await syncAll(a, b);
      await expectAgreement(server, a, b);
      expect(await listScopes(b.ledger)).toMatchObject([{ scope_id: S, aliases: [OLD], memories: 1 }]);
      expect(await contents(b, OLD)).toEqual(["second"]);
    });

    test("on an admin's laptop are merged for all, whichever way round another has merged them", async () => {
      const { server, a, b } = await open("admin");
      await save(a, "old", {}, OLD);
      await save(a, "new");
      await syncAll(a, b);
      await mergeScopes(a.ledger, OLD, S);
      await mergeScopes(b.ledger, S, OLD);
      await syncAll(a, b);
      await expectAgreement(server, a, b);
      expect(await listScopes(b.ledger)).toMatchObject([{ scope_id: S, aliases: [OLD], memories: 2 }]);
    });

    test("on a writer's laptop stay apart for the team, and edits and purges still find their rows", async () => {
      const { server, a } = await open("write");
      const [edited, purged] = [await save(a, "first", {}, OLD), await save(a, "purged", {}, OLD)];
      await a.sync();
      await mergeScopes(a.ledger, OLD, S);
      await updateMemory(a.ledger, edited, { content: "second" });
      await purgeMemory(a.ledger, purged);
      await save(a, "new", {}, OLD);
      expect(await a.sync()).toMatchObject({ refused_count: 0 });
      expect([await contents(server, OLD), await contents(server)]).toEqual([["second"], ["new"]]);
    });

    test("never carry a scope that is not synced into one that is", async () => {
      const { server, a } = await open();
      await save(a, "zanzibar", {}, "private/app");
      await save(server, "theirs", {}, "private/app");
      await mergeScopes(server.ledger, "private/app", S);
      await a.sync();
      expect(await contents(a)).toEqual(["theirs"]);
      expect(a.sent.join()).not.toContain("zanzibar");
    });
  });

  describe("the server checks", () => {
    const RULE = { kind: "rule", command: "npm", reason: "we use pnpm" };
    const approve = ({ ledger }, candidate) =>
      review(ledger, at(candidate), { action: "approve", expected_revision: 1 });
    const candidates = ({ ledger }) => listRecords(CANDIDATES, ledger, S, {});
    const push = (remote, items, scope_id = S) =>
      remote.push({ protocol: 1, scope_id, pulled: null, witness: null, items });
    const itemsOf = async (remote) =>
      (await remote.pull({ protocol: 1, globs: [S], sources: true, cursors: [] })).scopes[0].page.items;
    const altered = (item, revision, state = {}) => ({
      ...item,
      revision: { ...item.revision, uuid: randomUUID(), ...revision, state: { ...item.revision.state, ...state } },
    });

    test("a writer's approval is refused and reported, the rest goes on, and a reviewer's token sends it", async () => {
      const { server, a } = await open("write");
      await approve(a, await propose(a.ledger, S, RULE));
      await approve(
        a,
        await propose(a.ledger, S, { kind: "experience", situation: "s", action: "a", outcome: "o", lesson: "l" }),
      );
      await save(a, "after");
      const { refused } = await a.sync();
      expect(refused.map(({ entity }) => entity).sort()).toEqual(["candidate", "candidate", "memory"]);
      for (const { reason } of refused) expect(reason).toContain("review role");
      expect(await candidates(server)).toMatchObject([{ status: "pending" }, { status: "pending" }]);
      expect(await contents(server)).toEqual(["after"]);
      expect(await a.sync()).toMatchObject({ refused_count: 0 });

      a.remote = await server.remote("review");
      expect(await a.sync()).toMatchObject({ pushed: 3, refused_count: 0 });
      await expectAgreement(server, a);
    });

    test("no item of a writer's changes an approved rule", async () => {
      const { server, a } = await open("write");
      await approve(server, await propose(server.ledger, S, RULE));
      await saveHandoff(server.ledger, S, { objective: "o" });
      const [proposal, approval, handoff] = await itemsOf(a.remote);
      const before = await sharedState(server);
      const child = { parent_uuid: approval.revision.uuid, revision: 3 };
      const items = [
        altered(approval, child, { command: "pnpm" }),
        altered(approval, { ...child, status: "retired" }),
        altered(approval, { ...child, status: "pending" }),
        altered(proposal, {}, { command: "pnpm" }),
        altered(proposal, { uuid: approval.revision.uuid }),
        { ...altered(approval, { parent_uuid: null, revision: 1 }), uuid: randomUUID() },
        { ...altered(handoff, child), uuid: approval.uuid },
        { ...altered(handoff, { status: "approved" }), uuid: randomUUID() },
        { kind: "purge", entity: "candidate", uuid: approval.uuid },
        { kind: "purge", entity: "handoff", uuid: approval.uuid },
        { kind: "purge", entity: "candidate", uuid: randomUUID() },
      ];
      expect((await push(a.remote, items)).refused).toHaveLength(items.length);
      expect(await sharedState(server)).toEqual(before);

      await push(a.remote, [altered(handoff, { revision: 9, settles: [approval.revision.uuid] })]);
      await push(a.remote, [{ kind: "purge", entity: "handoff", uuid: handoff.uuid }]);
      await push(a.remote, [{ kind: "purge", entity: "memory", uuid: approval.uuid }]);
      await a.sync();
      for (const each of [server, a]) expect(await candidates(each)).toMatchObject([{ ...RULE, status: "approved" }]);
    });

    test("a rejection wins over an approval, takes its memory along, and only a reviewer settles that", async () => {
      const { server, a, b } = await open();
      const candidate = await propose(a.ledger, S, {
        kind: "experience",
        situation: "s",
        action: "a",
        outcome: "o",
        lesson: "l",
      });
      await syncAll(a, b);
      await approve(a, candidate);
      await review(b.ledger, at(candidate), { action: "reject", expected_revision: 1 });
      await syncAll(a, b);
      expect([await candidates(a), await contents(a)]).toMatchObject([[{ status: "rejected" }], []]);
      const [{ versions }] = await listConflicts(server.ledger, S);
      const writer = server.ledger.as(server.ledger.store, (_scope, right) => right === "read" || right === "write");
      const settle = (ledger) => settleConflict(ledger, at(candidate), { keep: versions[1].uuid });
      await expect(settle(writer)).rejects.toMatchObject({ code: "forbidden" });
      await settle(server.ledger);
      const [memory] = await listMemories(writer, S, { limit: 1 });
      await expect(updateMemory(writer, memory, { content: "reworded" })).rejects.toMatchObject({ code: "forbidden" });
      await a.sync();
      expect([await candidates(a), await contents(a)]).toMatchObject([[{ status: "approved" }], [memory.content]]);
    });

    test("each item as it would a write: a bad one is refused alone, and a secret is redacted", async () => {
      const { server, a } = await open("write");
      await save(server, "first");
      const [item] = await itemsOf(a.remote);
      const fresh = (state, revision = {}) => ({ ...altered(item, revision, state), uuid: randomUUID() });
      const bad = [
        null,
        { kind: "unheard-of" },
        fresh({ content: " " }),
        fresh({ content: "x".repeat(70_000) }),
        fresh({ type: "nonsense" }),
        fresh({ personal: true }),
        fresh({}, { revision: 2_000_000_000 }),
        { ...fresh({}), uuid: "1; drop table" },
        { ...fresh({}), session_id: "\0" },
      ];
      const reply = await push(a.remote, [...bad, fresh({ content: "a\0 <private>secret</private>" })]);
      expect(reply.refused.map(({ index }) => index).sort()).toEqual(bad.map((_, index) => index));
      expect(await contents(server)).toEqual(["a [REDACTED]", "first"]);
    });

    test("a token reaches no row of another scope by its id", async () => {
      const { server, a } = await open();
      await save(server, "theirs");
      const [item] = await itemsOf(a.remote);
      const outsider = await server.remote("admin", ["team/other"]);
      const items = [
        altered(item, { revision: 2 }, { content: "mine" }),
        { kind: "withdraw", uuid: item.uuid },
        { kind: "purge", entity: "memory", uuid: item.uuid },
      ];
      expect(JSON.stringify(await push(outsider, items, "team/other"))).not.toContain(S);
      await expect(push(outsider, items)).rejects.toMatchObject({ code: "forbidden" });
      expect(await contents(server)).toEqual(["theirs"]);
    });

    test("a read token pulls, and says what it holds back; so does a token for other scopes", async () => {
      const { server, a, b } = await open("read");
      b.remote = await server.remote("write", ["team/other"]);
      await save(server, "theirs");
      for (const laptop of [a, b]) await save(laptop, "mine");
      expect(await a.sync()).toMatchObject({ pulled: 1, notices: [expect.stringContaining("read-only")] });
      expect(await b.sync()).toMatchObject({ pulled: 0, notices: [expect.stringContaining("no access")] });
      expect(await contents(server)).toEqual(["theirs"]);
    });
  });
}
