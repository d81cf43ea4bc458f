import { randomUUID } from "node:crypto";
import { describe, expect, test } from "vitest";
import { propose, review } from "../../../src/memory/candidates.js";
import { listConflicts } from "../../../src/memory/conflicts.js";
import { CANDIDATES } from "../../../src/memory/kinds/candidate.js";
import { getMemory, memoryHistory, updateMemory } from "../../../src/memory/memories.js";
import { readRecord } from "../../../src/memory/records.js";
import { PROTOCOL } from "../../../src/model/sync.js";
import { exported, imported } from "../export.js";
import { tempCortex } from "../home.js";
import { at, expectAgreement, openTeam, S, save } from "./steps.js";
import { syncAll, type TestServer } from "./team.js";

export function authorsContract(startServer: () => Promise<TestServer>) {
  const authorOf = async ({ ledger }, memory) => (await getMemory(ledger, at(memory))).written_by;

  describe("authors", () => {
    test("are on each revision, in conflicts, in an agent's context and in an export", async () => {
      const { server, a, b } = await openTeam(startServer);
      const memory = await save(a, "deploy with kamal");
      await syncAll(a, b);
      for (const each of [server, a, b]) expect(await authorOf(each, memory)).toBe("ana");
      const context = await b.cortex.recall.context(b.ledger, { scope_id: S, query: "deploy with kamal" });
      expect(context.content).toContain("manual by ana]");
      expect(context.items).toMatchObject([{ written_by: "ana" }]);

      await updateMemory(b.ledger, at(memory), { content: "ben's" });
      expect(await authorOf(b, memory), "until the server has it").toBeUndefined();
      await updateMemory(a.ledger, at(memory), { content: "ana's" });
      await syncAll(a, b);
      const [{ versions }] = await listConflicts(a.ledger, S);
      for (const { state, written_by } of versions) expect(state.content).toBe(`${written_by}'s`);
      const copy = await tempCortex();
      await imported(copy, await exported(a));
      const history = await memoryHistory(copy.ledger, at(memory));
      expect(history.map(({ written_by }) => written_by).sort()).toEqual(["ana", "ana", "ben"]);
    });

    test("of a candidate are who proposed it and who approved it", async () => {
      const { server, a, b } = await openTeam(startServer);
      const rule = await propose(a.ledger, S, { kind: "rule", command: "npm", reason: "we use pnpm" });
      await syncAll(a, b);
      await review(b.ledger, at(rule), { action: "approve", expected_revision: 1 });
      await syncAll(b, a);
      for (const { ledger } of [server, a, b])
        expect(await readRecord(CANDIDATES, ledger, at(rule))).toMatchObject({ written_by: "ana", approved_by: "ben" });
    });

    test("come from the token, whatever an entry says", async () => {
      const { server, a, b } = await openTeam(startServer);
      await save(a, "ana's");
      await a.sync();
      const { scopes } = await b.remote.pull({ protocol: PROTOCOL, globs: [S], sources: false, cursors: [] });
      const [entry] = scopes[0].page.entries;
      const claimed = { ...entry, uuid: randomUUID(), revision: { ...entry.revision, uuid: randomUUID() } };
      await b.remote.push({ protocol: PROTOCOL, scope_id: S, pulled: null, newest: null, entries: [entry, claimed] });
      expect([await authorOf(server, entry), await authorOf(server, claimed)]).toEqual(["ana", "ben"]);
    });

    test("of what a restored server gets from a teammate are unknown until the author has synced", async () => {
      const { server, a, b } = await openTeam(startServer, "write");
      const restore = await server.backup();
      const memory = await save(a, "ana's");
      await syncAll(a, b);
      await restore();
      await b.sync();
      expect(await authorOf(server, memory)).toBe("unknown (resent by ben)");
      await syncAll(a, b);
      expect(await authorOf(server, memory)).toBe("ana");
      await expectAgreement(server, a, b);
    });
  });
}
