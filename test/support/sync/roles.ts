import { randomUUID } from "node:crypto";
import { describe, expect, test } from "vitest";
import { propose, review } from "../../../src/memory/candidates.js";
import { listConflicts, settleConflict } from "../../../src/memory/conflicts.js";
import { saveHandoff } from "../../../src/memory/handoffs.js";
import { CANDIDATES } from "../../../src/memory/kinds/candidate.js";
import { listMemories, updateMemory } from "../../../src/memory/memories.js";
import { purgeScope } from "../../../src/memory/purge.js";
import { listRecords } from "../../../src/memory/records.js";
import { PROTOCOL } from "../../../src/model/sync.js";
import { at, contents, expectAgreement, openTeam, S, save } from "./steps.js";
import { sharedState, syncAll, type TestServer } from "./team.js";

export function rolesContract(startServer: () => Promise<TestServer>) {
  const open = (role?) => openTeam(startServer, role);

  describe("the server checks", () => {
    const RULE = { kind: "rule", command: "npm", reason: "we use pnpm" };
    const approve = ({ ledger }, candidate) =>
      review(ledger, at(candidate), { action: "approve", expected_revision: 1 });
    const candidates = ({ ledger }) => listRecords(CANDIDATES, ledger, S, {});
    const push = (remote, entries, scope_id = S) =>
      remote.push({ protocol: PROTOCOL, scope_id, pulled: null, newest: null, entries });
    const entriesOf = async (remote) =>
      (await remote.pull({ protocol: PROTOCOL, globs: [S], sources: true, cursors: [] })).scopes[0].page.entries;
    const altered = (entry, revision, state = {}) => ({
      ...entry,
      revision: { ...entry.revision, uuid: randomUUID(), ...revision, state: { ...entry.revision.state, ...state } },
    });

    test.for(["write", "admin"])(
      "a scope purge on a laptop with the %s role erases nothing of the team's",
      async (role) => {
        const { server, a, b } = await open(role);
        await save(b, "a teammate's");
        await saveHandoff(b.ledger, S, { objective: "o" });
        await save(a, "shared");
        await syncAll(a, b);
        await save(a, "never sent");
        const before = await sharedState(server);
        await purgeScope(a.ledger, S);
        expect(await contents(a)).toEqual([]);
        await syncAll(a, b);
        await a.sync({ full: true });
        expect(await sharedState(server)).toEqual(before);
        await expectAgreement(server, a, b);
      },
    );

    test("no entry of a writer's changes an approved rule", async () => {
      const { server, a } = await open("write");
      await approve(server, await propose(server.ledger, S, RULE));
      await saveHandoff(server.ledger, S, { objective: "o" });
      const [proposal, approval, handoff] = await entriesOf(a.remote);
      const before = await sharedState(server);
      const child = { parent_uuid: approval.revision.uuid, number: 3 };
      const entries = [
        altered(approval, child, { command: "pnpm" }),
        altered(approval, { ...child, status: "retired" }),
        altered(approval, { ...child, status: "pending" }),
        altered(proposal, {}, { command: "pnpm" }),
        altered(proposal, { uuid: approval.revision.uuid }),
        { ...altered(approval, { parent_uuid: null, number: 1 }), uuid: randomUUID() },
        { ...altered(handoff, child), uuid: approval.uuid },
        { ...altered(handoff, { status: "approved" }), uuid: randomUUID() },
        { type: "tombstone", entity: "candidate", uuid: approval.uuid },
        { type: "tombstone", entity: "handoff", uuid: approval.uuid },
      ];
      expect((await push(a.remote, entries)).refused).toHaveLength(entries.length);
      expect(await sharedState(server)).toEqual(before);

      await push(a.remote, [altered(handoff, { number: 9, settles: [approval.revision.uuid] })]);
      await push(a.remote, [{ type: "tombstone", entity: "handoff", uuid: handoff.uuid }]);
      await push(a.remote, [{ type: "tombstone", entity: "memory", uuid: approval.uuid }]);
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

    test("each entry as it would a write: a bad one is refused alone, and a secret is redacted", async () => {
      const { server, a } = await open("write");
      await save(server, "first");
      const [entry] = await entriesOf(a.remote);
      const fresh = (state, revision = {}) => ({ ...altered(entry, revision, state), uuid: randomUUID() });
      const bad = [
        null,
        { type: "unheard-of" },
        fresh({ content: " " }),
        fresh({ content: "x".repeat(70_000) }),
        fresh({ type: "nonsense" }),
        fresh({ personal: true }),
        fresh({}, { number: 2_000_000_000 }),
        { ...fresh({}), uuid: "1; drop table" },
        { ...fresh({}), session_id: "\0" },
      ];
      const reply = await push(a.remote, [...bad, fresh({ content: "a\0 <private>secret</private>" })]);
      expect(reply.refused.map(({ index }) => index).sort()).toEqual(bad.map((_, index) => index));
      expect(await contents(server)).toEqual(["a [REDACTED]", "first"]);
    });

    test("what only an export may carry is refused, and a state cannot smuggle a status in", async () => {
      const { server, a } = await open("write");
      await saveHandoff(server.ledger, S, { objective: "o" });
      await propose(server.ledger, S, RULE);
      const [handoff, proposal] = await entriesOf(a.remote);
      const fresh = (entry, state, more = {}) => ({ ...altered(entry, {}, state), uuid: randomUUID(), ...more });
      const { refused } = await push(a.remote, [
        fresh(handoff, {}, { kind: "checkpoint" }),
        fresh(proposal, {}, { kind: "skill" }),
        fresh(proposal, { command: "yarn", status: "approved" }),
      ]);
      expect(refused.map(({ index }) => index).sort()).toEqual([0, 1]);
      expect(await candidates(server)).toMatchObject([{ command: "yarn", status: "pending" }, { status: "pending" }]);
    });

    test("a token reaches no row of another scope by its id", async () => {
      const { server, a } = await open();
      await save(server, "theirs");
      const [entry] = await entriesOf(a.remote);
      const outsider = await server.remote("admin", ["team/other"]);
      const entries = [
        altered(entry, { number: 2 }, { content: "mine" }),
        { type: "withdrawal", uuid: entry.uuid },
        { type: "tombstone", entity: "memory", uuid: entry.uuid },
      ];
      expect(JSON.stringify(await push(outsider, entries, "team/other"))).not.toContain(S);
      await expect(push(outsider, entries)).rejects.toMatchObject({ code: "forbidden" });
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
