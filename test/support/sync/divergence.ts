import { describe, expect, test } from "vitest";
import { propose } from "../../../src/memory/candidates.js";
import { listConflicts, settleConflict } from "../../../src/memory/conflicts.js";
import { findHandoff, respondToHandoff, saveHandoff } from "../../../src/memory/handoffs.js";
import { HANDOFFS } from "../../../src/memory/kinds/handoff.js";
import { linkMemories } from "../../../src/memory/links.js";
import { restoreMemory, retireMemory, updateMemory } from "../../../src/memory/memories.js";
import { purgeMemory, purgeScope } from "../../../src/memory/purge.js";
import { listRecords } from "../../../src/memory/records.js";
import { listScopes } from "../../../src/memory/scopes.js";
import { at, contents, expectAgreement, history, onDisk, openTeam, S, save } from "./steps.js";
import { sharedState, syncAll, type TestServer } from "./team.js";

export function divergenceContract(startServer: () => Promise<TestServer>) {
  const open = (role?) => openTeam(startServer, role);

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

    test("of handoffs on one line stay two people's, until one accepts the other's", async () => {
      const { server, a, b } = await open();
      await saveHandoff(a.ledger, S, { branch: "main", objective: "billing", blockers: ["keys"] });
      await saveHandoff(b.ledger, S, { branch: "pay", objective: "refunds" });
      await saveHandoff(a.ledger, S, { branch: "pay", objective: "refunds" });
      await syncAll(a, b);
      await expect(findHandoff(b.ledger, S, "main", { own: true })).rejects.toThrow(/another person/);
      const own = await saveHandoff(b.ledger, S, { branch: "main", objective: "billing" });
      expect(own).toMatchObject({ revision: 1, blockers: [] });
      await respondToHandoff(b.ledger, own, { action: "close" });
      await syncAll(b, a);
      await expectAgreement(server, a, b);
      expect(await listRecords(HANDOFFS, a.ledger, S, { statuses: ["open"] })).toHaveLength(3);
      expect(await listConflicts(a.ledger, S)).toEqual([]);

      await respondToHandoff(b.ledger, await findHandoff(b.ledger, S, "main"), { action: "accept" });
      expect(await saveHandoff(b.ledger, S, { branch: "main", next_step: "x" })).toMatchObject({ blockers: ["keys"] });
    });

    test("of links leave one of each, and no two memories that hide each other", async () => {
      const { server, a, b } = await open();
      const [x, y] = [await save(a, "note x"), await save(a, "note y")];
      await syncAll(a, b);
      for (const { ledger } of [a, b]) await linkMemories(ledger, at(x), y.uuid, { type: "references" });
      await linkMemories(a.ledger, at(x), y.uuid, { type: "supersedes" });
      await linkMemories(b.ledger, at(y), x.uuid, { type: "supersedes" });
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
      await purgeScope(server.ledger, S, { spreads: true });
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
    test("is healed, even when its log has grown past the cursors again", async () => {
      const { server, a, b } = await open();
      const edited = await save(a, "first");
      await syncAll(a, b);
      const restore = await server.backup();
      await updateMemory(a.ledger, edited, { content: "second" });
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
}
