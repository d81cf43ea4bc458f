import { describe, expect, test } from "vitest";
import { propose, review } from "../../../src/memory/candidates.js";
import { CANDIDATES } from "../../../src/memory/kinds/candidate.js";
import { linkMemories } from "../../../src/memory/links.js";
import { restoreMemory, retireMemory, updateMemory } from "../../../src/memory/memories.js";
import { purgeMemory, purgeScope, purgeSession } from "../../../src/memory/purge.js";
import { listRecords } from "../../../src/memory/records.js";
import { appendSources, listSources } from "../../../src/memory/sources.js";
import { REMOVALS_AN_HOUR } from "../../../src/memory/team/bursts.js";
import { decideHeld, listHeld } from "../../../src/memory/team/held.js";
import { changesBy, undoChangesBy } from "../../../src/memory/team/undo.js";
import { accessOf } from "../../../src/memory/tokens.js";
import { PROTOCOL } from "../../../src/model/sync.js";
import { exported, imported } from "../export.js";
import { purgeSource } from "../purge-source.js";
import { at, contents, expectAgreement, onDisk, openTeam, S, save } from "./steps.js";
import { laptopOf, sharedState, syncAll, type TestServer } from "./team.js";

async function saveMany(laptop, count) {
  const memories = [];
  for (let index = 0; index < count; index++) memories.push(at(await save(laptop, `note ${index}`)));
  return memories;
}

async function decideAll({ ledger }, action) {
  return decideHeld(ledger, S, { action, uuids: (await listHeld(ledger, S)).map(({ uuid }) => uuid) });
}

const tokenOf = async ({ remote }) => ({
  id: (await remote.pull({ protocol: PROTOCOL, globs: [], sources: false, cursors: [] })).writer.writer_id,
});

export function removalsContract(startServer: () => Promise<TestServer>) {
  const open = (role = "write") => openTeam(startServer, role);

  describe("a writer's purge", () => {
    test("erases what it alone wrote, and retires the rest", async () => {
      const { server, a, b } = await open();
      const [own, joint, theirs] = [await save(a, "zanzibar"), await save(a, "joint"), await save(b, "ben's")].map(at);
      await syncAll(a, b);
      await updateMemory(b.ledger, joint, { tags: ["ben"] });
      await syncAll(b, a);
      expect(await purgeMemory(a.ledger, own)).toMatchObject({ memories: 1 });
      for (const memory of [joint, theirs])
        expect(await purgeMemory(a.ledger, memory)).toMatchObject({ memories: 0, retired: 1 });
      await syncAll(a, b);
      expect(await contents(b)).toEqual([]);
      expect(onDisk(b)).not.toContain("zanzibar");
      for (const memory of [joint, theirs]) await restoreMemory(b.ledger, memory);
      await b.sync();
      expect(await contents(server)).toEqual(["ben's", "joint"]);
    });

    test("of a row that a teammate has edited meanwhile comes back retired, with its links", async () => {
      const { server, a, b } = await open();
      const memory = await save(a, "first");
      await syncAll(a, b);
      await updateMemory(b.ledger, at(memory), { content: "ben's" });
      await linkMemories(b.ledger, await save(b, "other"), memory.uuid, { type: "references" });
      await linkMemories(a.ledger, await save(a, "third"), memory.uuid, { type: "references" });
      await syncAll(a);
      await b.sync();
      await purgeMemory(a.ledger, memory);
      expect((await a.sync()).refused).toMatchObject([
        { rolled_back: true, reason: expect.stringContaining("retired, not erased") },
      ]);
      await b.sync();
      await expectAgreement(server, a, b);
      expect((await sharedState(a)).links).toHaveLength(2);
      expect(await restoreMemory(a.ledger, at(memory))).toMatchObject({ content: "ben's" });
    });

    test("leaves a teammate's sources, on the laptop and straight on the server", async () => {
      const { server, a, b } = await open();
      await appendSources(b.ledger, S, [{ source_id: "b", content: "ben said", session_id: "s" }]);
      await appendSources(a.ledger, S, [{ source_id: "a", content: "ana said", session_id: "s" }]);
      const memory = await save(b, "ben's");
      for (const laptop of [b, a]) await laptop.sync({ sources: true });
      const sources = ({ ledger }) => listSources(ledger, S, { limit: 9 });
      expect(await purgeSession(a.ledger, S, "s")).toMatchObject({ sources: 1, kept: 1 });
      await a.sync({ sources: true });
      expect(await sources(server)).toMatchObject([{ content: "ben said", written_by: "ben" }]);
      const direct = server.ledger.as(server.ledger.store, accessOf({ role: "write", scopes: ["*"] }), {
        writer_id: "c",
        written_by: "cy",
      });
      await expect(purgeSource(direct, at((await sources(server))[0]))).rejects.toMatchObject({ code: "forbidden" });
      expect(await purgeMemory(direct, at(memory))).toMatchObject({ memories: 0, retired: 1 });
    });
  });

  describe("a burst of removals", () => {
    test.for([
      ["purges", purgeMemory, "release", 0],
      ["retirements", retireMemory, "discard", REMOVALS_AN_HOUR + 1],
      ["withdrawals", (ledger, memory) => updateMemory(ledger, memory, { personal: true }), "release", 0],
    ])("is held for an admin: %s", async ([, removal, action, left]) => {
      const { server, a, b } = await open("review");
      const memories = await saveMany(b, REMOVALS_AN_HOUR + 1);
      await syncAll(b, a);
      const before = await sharedState(server);
      for (const memory of memories) await removal(a.ledger, memory);
      expect((await a.sync()).refused).toMatchObject(
        memories.map(() => ({ reason: expect.stringContaining("held for an admin") })),
      );
      expect(await sharedState(server)).toEqual(before);
      await expectAgreement(server, a);
      expect((await (await laptopOf(server, "admin")).sync()).notices).toEqual([
        expect.stringContaining("wait for an admin: 26"),
      ]);
      expect((await listHeld(server.ledger, S))[0]).toMatchObject({
        title: "Note",
        written_by: "ana",
        reason: "burst",
      });
      expect(await decideAll(server, action)).toEqual({ count: memories.length });
      await syncAll(a, b);
      expect([(await contents(b)).length, await listHeld(server.ledger, S)]).toEqual([left, []]);
      await expectAgreement(server, a, b);
    });

    test("is counted across syncs and requests, and never for an admin", async () => {
      const { server, a, b } = await open();
      const memories = await saveMany(b, 2 * REMOVALS_AN_HOUR + 2);
      await syncAll(b, a);
      for (const memory of memories.splice(0, REMOVALS_AN_HOUR)) await retireMemory(a.ledger, memory);
      expect(await a.sync()).toMatchObject({ refused_count: 0 });
      await retireMemory(a.ledger, memories[0]);
      expect(await a.sync()).toMatchObject({ refused_count: 1 });
      const writer = { writer_id: (await tokenOf(a)).id, written_by: "ana" };
      const direct = (role) => server.ledger.as(server.ledger.store, accessOf({ role, scopes: ["*"] }), writer);
      await expect(retireMemory(direct("write"), memories[0])).rejects.toThrow(/need the admin role/);
      for (const memory of memories) await retireMemory(direct("admin"), memory);
      expect(await contents(server)).toEqual([]);
    });
  });

  describe("after a restore", () => {
    test("old purges wait for an admin, and every laptop has the rows again", async () => {
      const { server, a, b } = await open("admin");
      const reader = await laptopOf(server, "read");
      const [own] = [await save(a, "ana's"), await save(b, "ben's")];
      await syncAll(a, b, reader);
      const restore = await server.backup();
      await purgeMemory(a.ledger, own);
      await purgeMemory(a.ledger, await save(a, "newer than the backup"));
      await a.sync();
      await purgeScope(server.ledger, S, { spreads: true });
      await syncAll(a, b, reader);
      await restore();
      await syncAll(a, b, reader);
      for (const each of [server, a, b, reader]) expect(await contents(each)).toEqual(["ana's", "ben's"]);
      expect(await listHeld(server.ledger, S)).toMatchObject([{ reason: "restore" }, { reason: "restore" }]);
      await decideHeld(server.ledger, S, { action: "release", uuids: [own.uuid] });
      await syncAll(a, b, reader);
      for (const each of [server, a, b, reader]) expect(await contents(each)).toEqual(["ben's"]);
    });

    test("from an export, purged rows can be shared again", async () => {
      const { server, a, b } = await open("review");
      const memory = await updateMemory(a.ledger, await save(a, "first"), { content: "second" });
      await linkMemories(a.ledger, memory, (await save(a, "other")).id, { type: "references" });
      await propose(a.ledger, S, { kind: "rule", command: "npm", reason: "r", evidence: [`#${memory.id}`] });
      await syncAll(a, b);
      const backup = await exported(a);
      await purgeScope(server.ledger, S, { spreads: true });
      await syncAll(a, b);
      for (const round of [1, 2]) {
        await imported(a, backup, { includePurged: true });
        expect(await a.sync({ full: round === 2 })).toMatchObject({ refused_count: 0 });
        await b.sync();
        expect(await contents(b)).toEqual(["other", "second"]);
        expect(await sharedState(b)).toMatchObject({ links: [{}], records: [{}] });
      }
      await expectAgreement(server, a, b);
    });
  });

  test("an admin lists and undoes what one token did", async () => {
    const { server, a, b } = await open("review");
    const [edited, retired, hidden, fixed] = [
      await save(b, "edited"),
      await save(b, "retired"),
      await save(b, "hidden"),
      await save(b, "fixed"),
    ].map(at);
    const rule = await propose(b.ledger, S, { kind: "rule", command: "npm", reason: "r" });
    const purged = at(await save(b, "purged"));
    await syncAll(b, a);
    for (const memory of [edited, fixed]) await updateMemory(a.ledger, memory, { content: "wrong" });
    await retireMemory(a.ledger, retired);
    await purgeMemory(a.ledger, purged);
    await linkMemories(a.ledger, await save(a, "spam"), hidden.id, { type: "supersedes" });
    await review(a.ledger, at(rule), { action: "approve", expected_revision: 1 });
    await syncAll(a, b);
    await updateMemory(b.ledger, fixed, { content: "fixed since" });
    await b.sync();

    const token = await tokenOf(a);
    expect(await changesBy(server.ledger, { ...token, since: "2999-01-01T00:00:00.000Z" })).toEqual([]);
    expect(
      (await undoChangesBy(server.ledger, token)).map(({ kind, did, undo }) => `${kind} ${did} ${undo}`).sort(),
    ).toEqual([
      "candidate edited revert",
      "link created unlink",
      "memory created retire",
      "memory edited none",
      "memory edited revert",
      "memory purged none",
      "memory retired revert",
    ]);
    await syncAll(a, b);
    await expectAgreement(server, a, b);
    expect(await contents(a)).toEqual(["edited", "fixed since", "hidden", "retired"]);
    expect(await listRecords(CANDIDATES, a.ledger, S, {})).toMatchObject([{ status: "pending" }]);
    expect((await changesBy(server.ledger, token)).filter(({ undo }) => undo !== "none")).toEqual([]);
  });
}
