import { describe, expect, test } from "vitest";
import { propose, review } from "../../../src/memory/candidates.js";
import { saveCheckpoint } from "../../../src/memory/checkpoints.js";
import { saveHandoff } from "../../../src/memory/handoffs.js";
import { CANDIDATES } from "../../../src/memory/kinds/candidate.js";
import { linkMemories } from "../../../src/memory/links.js";
import { getMemory, restoreMemory, updateMemory } from "../../../src/memory/memories.js";
import { mergeScopes } from "../../../src/memory/merge.js";
import { purgeMemory } from "../../../src/memory/purge.js";
import { listRecords } from "../../../src/memory/records.js";
import { listScopes } from "../../../src/memory/scopes.js";
import { appendActions, appendSources, listSources } from "../../../src/memory/sources.js";
import { EMPTY_HANDOFF } from "../../../src/model/handoff.js";
import { purgeSource } from "../purge-source.js";
import { at, contents, expectAgreement, openTeam, S, save } from "./steps.js";
import { sharedState, syncAll, type TestServer } from "./team.js";

export function sharingContract(startServer: () => Promise<TestServer>) {
  const open = (role?) => openTeam(startServer, role);

  describe("what leaves a laptop", () => {
    test("memories, links, handoffs and rules arrive whole and searchable, in pages", async () => {
      const { server, a, b } = await open();
      const old = await save(a, "deploy with capistrano");
      const citations = [{ path: "deploy.sh", from: 1, to: 2, anchor: "x" }];
      const current = await save(a, "deploy with kamal", { citations, tags: ["ops"] });
      await linkMemories(a.ledger, current, old.id, { type: "supersedes" });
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

    test("text that redaction made longer than its limit arrives whole", async () => {
      const { server, a, b } = await open();
      const long = (limit) => "://:a@b".repeat(Math.floor(limit / 7));
      const memory = await save(a, long(65_536), { title: long(200), tags: [long(128)] });
      const other = await save(a, "other");
      await linkMemories(a.ledger, memory, other.id, { type: "follows", origin: long(256), reasoning: long(4096) });
      await saveHandoff(a.ledger, S, { objective: long(8192), blockers: [long(8192)] });
      await propose(a.ledger, S, { kind: "rule", command: long(512), reason: long(1024), evidence: [long(2048)] });
      await appendSources(a.ledger, S, [{ source_id: "t", content: long(262_144), author: long(256) }]);
      expect(await a.sync({ sources: true })).toMatchObject({ pushed: 6, refused_count: 0 });
      expect(await b.sync({ sources: true })).toMatchObject({ pulled: 6 });
      await expectAgreement(server, a, b);
    });

    test("nothing of other scopes, personal memories, checkpoints or sources does, not even an id", async () => {
      const { server, a } = await open();
      const shared = await save(a, "shared");
      const personal = await save(a, "zanzibar", { personal: true });
      const purged = await save(a, "zanzibar too", { personal: true });
      await purgeMemory(a.ledger, purged);
      await linkMemories(a.ledger, shared, personal.id, { type: "references", reasoning: "zanzibar" });
      await updateMemory(a.ledger, await save(a, "zanzibar, shared by mistake"), { personal: true });
      await save(a, "elsewhere", {}, "zanzibar/app");
      await saveCheckpoint(a.ledger, S, {
        sessionId: "s",
        state: { ...EMPTY_HANDOFF, objective: "zanzibar" },
        finished: false,
      });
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

    test("an action goes only with the sources, and then arrives whole", async () => {
      const { server, a, b } = await open();
      const action = { kind: "command", command: "make zanzibar", exit: 2, failed: true, errors: ["error: no rule"] };
      const occasion = { session_id: "s", occurred_at: "2026-01-05T09:00:00.000Z", branch: "vat", commit: "0a1b2c3" };
      await appendActions(a.ledger, S, occasion, { key: "call", actions: [action] });
      await a.sync();
      expect(a.sent.join()).not.toContain("zanzibar");
      for (const laptop of [a, b]) await laptop.sync({ sources: true });
      for (const { ledger } of [server, b]) {
        const sources = await listSources(ledger, S, { limit: 9, actions: true });
        expect(sources).toMatchObject([{ action, branch: "vat", commit_id: "0a1b2c3" }]);
      }
    });

    test("a synced memory that is made personal is retired for the team, and can be shared again", async () => {
      const { server, a, b } = await open();
      const memory = await save(a, "first");
      await linkMemories(a.ledger, memory, (await save(a, "other")).id, { type: "references" });
      await syncAll(a, b);
      await updateMemory(a.ledger, memory, { content: "zanzibar, unsent" });
      await updateMemory(a.ledger, memory, { content: "zanzibar", personal: true });
      await syncAll(a, b);
      expect(await contents(b)).toEqual(["other"]);
      await updateMemory(b.ledger, await restoreMemory(b.ledger, at(memory)), { content: "b's" });
      await syncAll(b, a);
      await a.sync({ full: true });
      expect(await getMemory(a.ledger, memory)).toMatchObject({ content: "zanzibar", personal: true });
      await expectAgreement(server, a, b);

      await updateMemory(a.ledger, memory, { content: "cleaned", personal: false });
      await a.sync({ full: true });
      await b.sync();
      expect(await contents(b)).toEqual(["b's", "cleaned", "other"]);
      expect((await sharedState(b)).links).toHaveLength(2);
      expect(a.sent.join()).not.toContain("zanzibar");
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
}
