import { describe, expect, test } from "vitest";
import { propose, review, shareCandidate } from "../../../src/memory/candidates.js";
import { CANDIDATES } from "../../../src/memory/kinds/candidate.js";
import { getMemory, listMemories, restoreMemory, updateMemory } from "../../../src/memory/memories.js";
import { purgeMemory, purgeRow } from "../../../src/memory/purge.js";
import { listRecords } from "../../../src/memory/records.js";
import { saveStated, shareMemory } from "../../../src/memory/stated.js";
import { asUser } from "../../../src/memory/user-scope.js";
import { USER_SCOPE } from "../../../src/scope/id.js";
import { at, contents, onDisk, openTeam, S, save } from "./steps.js";
import { sharedState, syncAll, type TestServer } from "./team.js";

const experience = (text) => ({ kind: "experience", situation: text, action: "a", outcome: "o", lesson: text });
const automatic = { automatic: { session_id: "s" } };

export function privacyContract(startServer: () => Promise<TestServer>) {
  const open = () => openTeam(startServer, "write");

  describe("what Cortex derived", () => {
    test("stays on the laptop, also once it is approved or purged", async () => {
      const { server, a } = await open();
      const approved = await propose(a.ledger, S, experience("zanzibar failed"), automatic);
      await review(a.ledger, approved, { action: "approve", expected_revision: 1 });
      const purged = await propose(a.ledger, S, { kind: "rule", command: "zanzibar", reason: "no" }, automatic);
      await purgeRow(CANDIDATES, a.ledger, purged);
      await save(a, "a sub-agent found zanzibar", { type: "passive", personal: false });
      await a.ledger.write(S, (write) => saveStated(write, { content: "zanzibar", type: "fact", evidence: [] }));
      await save({ ledger: asUser(a.ledger) }, "zanzibar everywhere", {}, USER_SCOPE);
      for (const full of [false, true])
        expect(await a.sync({ scopes: ["*"], full })).toMatchObject({ pushed: 0, refused_count: 0 });
      for (const secret of ["zanzibar", approved.uuid, purged.uuid]) expect(a.sent.join()).not.toContain(secret);
      expect(await contents(a)).toHaveLength(3);
      expect(await sharedState(server)).toMatchObject({ memories: [], records: [] });
    });

    test("goes when a person shares it, as edited and without its evidence", async () => {
      const { a, b } = await open();
      const derived = await propose(a.ledger, S, { ...experience("zanzibar"), evidence: ["zanzibar"] }, automatic);
      const fields = { situation: "the build failed", lesson: "run codegen" };
      await review(a.ledger, derived, { action: "approve", expected_revision: 1, fields });
      const [memory] = await listMemories(a.ledger, S, { limit: 1 });
      await expect(shareMemory(a.ledger, memory)).rejects.toThrow(/share its candidate/);
      await shareCandidate(a.ledger, derived);
      await shareMemory(a.ledger, await save(a, "a finding", { type: "passive" }));
      await syncAll(a, b);
      expect(await listRecords(CANDIDATES, b.ledger, S, {})).toMatchObject([{ ...fields, status: "pending" }]);
      expect(await contents(b)).toEqual(["a finding"]);
      expect(a.sent.join()).not.toContain("zanzibar");
    });
  });

  describe("making a memory personal and purging it", () => {
    test.for([
      ["at once", 0, false],
      ["after a sync", 0, true],
      ["when it was shared again in between", 1, false],
      ["when it was shared again and synced in between", 1, true],
    ])("erases the team's copy, %s", async ([, again, syncs]) => {
      const { server, a, b } = await open();
      const memory = await save(a, "zanzibar");
      for (let round = 0; round <= again; round++) {
        if (round > 0) await updateMemory(a.ledger, memory, { personal: false });
        if (syncs || round === 0) await syncAll(a, b);
        await updateMemory(a.ledger, memory, { personal: true });
      }
      if (syncs) await syncAll(a, b);
      await purgeMemory(a.ledger, memory);
      expect(await a.sync()).toMatchObject({ refused_count: 0 });
      await syncAll(a, b);
      for (const each of [server, a, b]) expect((await sharedState(each)).memories).toEqual([]);
      for (const laptop of [a, b]) expect(onDisk(laptop)).not.toContain("zanzibar");
    });

    test("leaves a copy that the team has restored", async () => {
      const { a, b } = await open();
      const memory = await save(a, "useful");
      await a.sync();
      await updateMemory(a.ledger, memory, { personal: true });
      await syncAll(a, b);
      await restoreMemory(b.ledger, at(memory));
      await syncAll(b, a);
      await purgeMemory(a.ledger, memory);
      await syncAll(a, b);
      expect(await getMemory(b.ledger, at(memory))).toMatchObject({ content: "useful" });
    });
  });
}
