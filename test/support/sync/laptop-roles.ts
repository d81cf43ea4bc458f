import { describe, expect, test } from "vitest";
import { approvedRulesOf } from "../../../src/memory/approved-rules.js";
import { approvePersonally, propose, review } from "../../../src/memory/candidates.js";
import { listConflicts } from "../../../src/memory/conflicts.js";
import { CANDIDATES } from "../../../src/memory/kinds/candidate.js";
import { retireMemory, updateMemory } from "../../../src/memory/memories.js";
import { purgeMemory, purgeRow } from "../../../src/memory/purge.js";
import { listRecords, readRecord } from "../../../src/memory/records.js";
import { syncStatus } from "../../../src/memory/sync/status.js";
import { forgetRoles, roleIn } from "../../../src/memory/team/standing.js";
import { at, contents, expectAgreement, S, save } from "./steps.js";
import { laptopOf, syncAll, type TestServer } from "./team.js";

const RULE = { kind: "rule", command: "npm", reason: "we use pnpm" };
const FORBIDDEN = { code: "forbidden" };

async function decide({ ledger }, candidate, action, fields?) {
  const { revision } = await readRecord(CANDIDATES, ledger, at(candidate));
  return review(ledger, at(candidate), { action, expected_revision: revision, fields });
}
const candidates = ({ ledger }) => listRecords(CANDIDATES, ledger, S, {});
const inForce = async ({ ledger }) => (await approvedRulesOf(ledger, S)).map(({ command }) => command).sort();

export function laptopRolesContract(startServer: () => Promise<TestServer>) {
  async function open(role = "write") {
    const server = await startServer();
    return {
      server,
      lead: await laptopOf(server, "review", { name: "lead" }),
      member: await laptopOf(server, role, { name: "member" }),
    };
  }

  describe("a laptop's role", () => {
    test("keeps a writer from deciding on the team's candidates, until the laptop leaves the team", async () => {
      const { server, lead, member } = await open();
      const pending = await propose(lead.ledger, S, { ...RULE, command: "yarn" });
      const approved = await decide(lead, await propose(lead.ledger, S, RULE), "approve");
      await syncAll(lead, member);
      expect(await roleIn(member.ledger, S)).toEqual({ role: "write", team: true, name: "member" });
      for (const action of ["approve", "reject", "edit"])
        await expect(decide(member, pending, action, { reason: "mine" })).rejects.toThrow(/needs the review role/);
      await expect(decide(member, approved, "retire")).rejects.toMatchObject(FORBIDDEN);
      for (const each of [pending, approved])
        await expect(purgeRow(CANDIDATES, member.ledger, at(each))).rejects.toMatchObject(FORBIDDEN);
      await expectAgreement(server, member);

      await forgetRoles(member.ledger);
      await decide(member, approved, "retire");
      expect(await inForce(member)).toEqual([]);
      await member.sync();
      expect(await inForce(member)).toEqual(["npm"]);
    });

    test("keeps a reader from changing the team's memories, but not its own", async () => {
      const { lead, member } = await open("read");
      const memory = at(await save(lead, "the team's"));
      await syncAll(lead, member);
      const { ledger } = member;
      await expect(updateMemory(ledger, memory, { content: "mine" })).rejects.toMatchObject(FORBIDDEN);
      await expect(updateMemory(ledger, memory, { personal: true })).rejects.toMatchObject(FORBIDDEN);
      for (const change of [retireMemory, purgeMemory])
        await expect(change(ledger, memory)).rejects.toMatchObject(FORBIDDEN);
      await purgeMemory(ledger, await updateMemory(ledger, await save(member, "mine"), { content: "still mine" }));
      expect(await contents(member)).toEqual(["the team's"]);
    });

    test("if it is not known yet, has what the server refuses rolled back, and the member's text kept", async () => {
      const { server, member } = await open();
      await decide(member, await propose(member.ledger, S, RULE), "approve", { command: "npx" });
      const experience = { kind: "experience", situation: "s", action: "a", outcome: "o", lesson: "l" };
      await decide(member, await propose(member.ledger, S, experience), "approve");
      await save(member, "after");
      const { refused } = await member.sync();
      expect(refused.map(({ entity, rolled_back, copy }) => [entity, rolled_back, copy]).sort()).toEqual([
        ["candidate", true, undefined],
        ["candidate", true, "c3"],
        ["memory", true, undefined],
      ]);
      await expectAgreement(server, member);
      expect([await inForce(member), await contents(member)]).toEqual([[], ["after"]]);
      expect((await candidates(member)).filter(({ personal }) => personal)).toMatchObject([
        { command: "npx", status: "pending" },
      ]);
      expect(await member.sync()).toMatchObject({ refused_count: 0, pushed: 0 });
      const status = await syncStatus(member.ledger, { scopes: ["team/*"] });
      expect([status.refused_count, status.rolled_back.length]).toEqual([0, 3]);
    });

    test("lets a member's edit of their own proposal reach the reviewer, unless it comes too late", async () => {
      const { server, lead, member } = await open();
      const rule = await propose(member.ledger, S, RULE);
      await decide(member, rule, "edit", { reason: "second" });
      await member.sync();
      await decide(member, rule, "edit", { reason: "third" });
      await syncAll(member, lead);
      expect(await decide(lead, rule, "approve")).toMatchObject({ reason: "third" });
      await decide(member, rule, "edit", { reason: "too late" });
      await syncAll(lead, member);
      await expectAgreement(server, lead, member);
      expect(await listConflicts(member.ledger, S)).toEqual([]);
      expect((await candidates(member)).map(({ reason, personal }) => [reason, personal]).sort()).toEqual([
        ["third", undefined],
        ["too late", true],
      ]);
    });

    test("lets a member purge their own proposal", async () => {
      const { server, member } = await open();
      const sent = await propose(member.ledger, S, RULE);
      await member.sync();
      for (const each of [sent, await propose(member.ledger, S, { ...RULE, command: "yarn" })])
        await purgeRow(CANDIDATES, member.ledger, each);
      expect(await member.sync()).toMatchObject({ refused_count: 0 });
      expect(await candidates(server)).toEqual([]);
    });

    test("does not reach a personal rule, which binds one laptop", async () => {
      const { server, lead, member } = await open();
      const rule = await propose(lead.ledger, S, RULE);
      await syncAll(lead, member);
      await approvePersonally(member.ledger, at(rule), { expected_revision: 1 });
      const own = await decide(
        member,
        await propose(member.ledger, S, { ...RULE, command: "zanzibar" }, { personal: true }),
        "approve",
      );
      await syncAll(member, lead);
      expect([await inForce(member), await inForce(lead)]).toEqual([["npm", "zanzibar"], []]);
      await decide(member, own, "retire");
      expect(await member.sync()).toMatchObject({ pushed: 0, refused_count: 0 });
      expect(await candidates(server)).toMatchObject([{ status: "pending" }]);
    });
  });

  describe("the same rule from two laptops", () => {
    test("is one rule, the approved one, and one retirement ends it", async () => {
      const { server, lead, member } = await open();
      await propose(member.ledger, S, { ...RULE, reason: "first" });
      await member.sync();
      const approved = await decide(lead, await propose(lead.ledger, S, RULE), "approve");
      const other = await laptopOf(server, "review");
      await decide(other, await propose(other.ledger, S, RULE), "approve");
      await syncAll(lead, other, member);
      await expectAgreement(server, lead, other, member);
      expect(await candidates(member)).toMatchObject([{ uuid: approved.uuid, status: "approved" }]);
      await decide(other, approved, "retire");
      await syncAll(other, member);
      expect([await inForce(member), await listConflicts(member.ledger, S)]).toEqual([[], []]);
    });

    test("is approved even if the reviewer read the copy that gave way", async () => {
      const { lead, member } = await open();
      await propose(member.ledger, S, RULE);
      const later = await propose(lead.ledger, S, RULE);
      await lead.sync();
      await member.sync();
      await decide(lead, later, "approve");
      await syncAll(lead, member);
      expect(await candidates(member)).toMatchObject([{ uuid: later.uuid, status: "approved" }]);
      expect(await listConflicts(member.ledger, S)).toEqual([]);
    });
  });
}
