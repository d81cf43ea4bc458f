import { describe, expect, onTestFinished, test } from "vitest";
import { loadConfig } from "../../src/config/load.js";
import { linkMemories, relatedMemories, unlink } from "../../src/memory/links.js";
import {
  getMemory,
  listMemories,
  memoryHistory,
  memoryTimeline,
  restoreMemory,
  retireMemory,
  saveMemory,
  updateMemory,
} from "../../src/memory/memories.js";
import { mergeScopes } from "../../src/memory/merge.js";
import { purgeMemory, purgeScope, purgeSession } from "../../src/memory/purge.js";
import { describeScope, listScopes } from "../../src/memory/scopes.js";
import { addPrompt, createSession, endSession, getSession, listSessions } from "../../src/memory/sessions.js";
import { advanceCursor, appendSources, listSources, readCursor } from "../../src/memory/sources.js";
import { assembleCortex } from "../../src/runtime/cortex.js";
import { fileLog } from "../../src/system/log.js";
import { tempHome } from "./home.js";
import { purgeSource } from "./purge-source.js";

const S = "git:example.com/org/repo";
const note = (content, more = {}) => ({ title: content.split(" ").slice(0, 3).join(" "), content, ...more });
const source = (source_id, content, more = {}) => ({ source_id, content, ...more });
const failsWith = (promise, code) => expect(promise).rejects.toMatchObject({ code });

/** What every back end must do. `openStore(paths)` gives a store with no data; the suite closes it. */
export function storeContract(openStore) {
  async function open() {
    const { env, paths } = tempHome();
    const cortex = assembleCortex(env, loadConfig(env).config, await openStore(paths), fileLog(paths.log));
    onTestFinished(() => cortex.close());
    const { ledger, recall } = cortex;
    const search = (query, scope_id = S) => recall.search(ledger, { scope_id, query });
    const found = async (query, scope_id = S) => (await search(query, scope_id)).hits.map((hit) => hit.content);
    const changes = () => ledger.store.read((db) => db.selectFrom("changes").selectAll().orderBy("id").execute());
    return { ledger, search, found, changes };
  }

  describe("sources", () => {
    test("keep their order, and a repeat is a no-op", async () => {
      const { ledger, found } = await open();
      const batch = [
        source("a", "deploys run on fridays"),
        source("b", "staging uses postgres", { occurred_at: "2026-01-02T03:00:00+02:00" }),
      ];
      expect(await appendSources(ledger, S, batch)).toEqual({ added: 2, existing: 0 });
      expect(await appendSources(ledger, S, [...batch, batch[0]])).toEqual({ added: 0, existing: 3 });
      expect(await listSources(ledger, S, { limit: 5 })).toMatchObject([
        { source_id: "b", position: 2, occurred_at: "2026-01-02T01:00:00.000Z" },
        { source_id: "a", position: 1 },
      ]);
      expect((await found("deploying"))[0]).toBe("deploys run on fridays");
    });

    test("other content under a known id stores nothing of the batch", async () => {
      const { ledger } = await open();
      await appendSources(ledger, S, [source("a", "one")]);
      await failsWith(appendSources(ledger, S, [source("new", "fine"), source("a", "two")]), "conflict");
      expect(await listSources(ledger, S, { limit: 5 })).toHaveLength(1);
    });

    test("are redacted on entry, and a NUL does no harm", async () => {
      const { ledger } = await open();
      const batch = [source("a", "key\0 is <private>hunter2")];
      await appendSources(ledger, S, batch);
      expect(await appendSources(ledger, S, batch)).toEqual({ added: 0, existing: 1 });
      expect((await listSources(ledger, S, { limit: 1 }))[0].content).toBe("key is [REDACTED]");
    });

    test("named cursors move apart, and only from where they stand", async () => {
      const { ledger } = await open();
      await appendSources(ledger, S, [source("a", "one"), source("b", "two")]);
      await ledger.write(S, (write) => advanceCursor(write, "x", 0, 1));
      expect(await readCursor(ledger, S, "x", 10)).toMatchObject({ position: 1, sources: [{ source_id: "b" }] });
      expect((await readCursor(ledger, S, "y", 10)).sources).toHaveLength(2);
      await failsWith(
        ledger.write(S, (write) => advanceCursor(write, "x", 0, 2)),
        "conflict",
      );
    });
  });

  describe("memories", () => {
    test("a topic key revises, and keeps what was left out", async () => {
      const { ledger, found } = await open();
      const first = await saveMemory(
        ledger,
        S,
        note("we use yarn", { topic_key: " Package Manager", type: "decision", confidence: 0.5 }),
      );
      const second = await saveMemory(ledger, S, note("we use pnpm", { topic_key: "package-manager" }));
      expect(second).toMatchObject({
        id: first.id,
        revision: 2,
        status: "updated",
        type: "decision",
        confidence: 0.5,
        created_at: first.created_at,
      });
      expect(await found("yarn")).toEqual([]);
      expect(await memoryHistory(ledger, first)).toMatchObject([
        { revision: 2, reason: "topic_key_upsert", content: "we use pnpm" },
        { revision: 1, reason: "create", content: "we use yarn" },
      ]);
    });

    test("a duplicate returns the original, but not across the personal line", async () => {
      const { ledger } = await open();
      const first = await saveMemory(ledger, S, note("tabs are banned"));
      expect(await saveMemory(ledger, S, { title: first.title, content: "tabs  are banned " })).toMatchObject({
        id: first.id,
        status: "duplicate",
      });
      const personal = saveMemory(ledger, S, note("tabs are banned", { personal: true }));
      if (ledger.store.tenant === "") expect((await personal).status).toBe("created");
      else await expect(personal).rejects.toThrow(/no personal memory/);
    });

    test("a correction of letter case alone is stored", async () => {
      const { ledger, found } = await open();
      const { id, title } = await saveMemory(ledger, S, note("the flag is --Force"));
      const saved = await saveMemory(ledger, S, { title, content: "the flag is --force" });
      expect(saved).toMatchObject({ id, status: "updated", revision: 2 });
      expect(await found("flag")).toEqual(["the flag is --force"]);
    });

    test("a save under the topic of a superseded memory is recalled, and is what the next one revises", async () => {
      const { ledger, found } = await open();
      const old = await saveMemory(ledger, S, note("queue on redis", { topic_key: "queue" }));
      const newer = await saveMemory(ledger, S, note("moved off that"));
      await linkMemories(ledger, newer, old.id, { type: "supersedes" });
      const saved = await saveMemory(ledger, S, note("queue on kafka", { topic_key: "queue" }));
      expect([saved.status, await found("queue")]).toEqual(["created", ["queue on kafka"]]);
      const next = await saveMemory(ledger, S, note("queue on nats", { topic_key: "queue" }));
      expect([next.id, await found("queue")]).toEqual([saved.id, ["queue on nats"]]);
    });

    test("of two edits from one revision, one wins and the other learns the current memory", async () => {
      const { ledger } = await open();
      const memory = await saveMemory(ledger, S, note("port is 80"));
      await saveMemory(ledger, S, note("an unrelated write causes no conflict"));
      const results = await Promise.allSettled(
        ["81", "82"].map((content) => updateMemory(ledger, memory, { content }, 1)),
      );
      const winner = results.find((result) => result.status === "fulfilled").value;
      const loser = results.find((result) => result.status === "rejected").reason;
      expect(loser).toMatchObject({ code: "conflict", details: { current: { revision: 2, content: winner.content } } });
    });

    test("retiring hides a memory and restoring brings it back", async () => {
      const { ledger, found } = await open();
      const memory = await saveMemory(ledger, S, note("the cache is redis"));
      await retireMemory(ledger, memory);
      expect(await found("redis")).toEqual([]);
      await failsWith(getMemory(ledger, memory), "not_found");
      await failsWith(updateMemory(ledger, memory, { title: "x" }), "not_found");
      expect(await listMemories(ledger, S, { state: "retired", limit: 5 })).toHaveLength(1);
      await restoreMemory(ledger, memory);
      expect(await found("redis")).toEqual(["the cache is redis"]);
    });

    test("evidence must be a source of the scope", async () => {
      const { ledger } = await open();
      await appendSources(ledger, S, [source("a", "said so")]);
      expect((await saveMemory(ledger, S, note("it was said", { evidence: ["a"] }))).evidence).toEqual(["a"]);
      await failsWith(saveMemory(ledger, "other", note("it was said", { evidence: ["a"] })), "validation");
      expect((await describeScope(ledger, "other")).scope.known).toBe(false);
    });

    test("lists page newest first, and a timeline centres on one", async () => {
      const { ledger } = await open();
      const saved = [];
      for (const word of ["a", "b", "c", "d"]) saved.push(await saveMemory(ledger, S, note(word)));
      const contents = (list) => list.map((memory) => memory.content).join("");
      expect(contents(await listMemories(ledger, S, { limit: 2, offset: 1 }))).toBe("cb");
      expect(contents(await memoryTimeline(ledger, saved[2], 1, 5))).toBe("bcd");
    });
  });

  describe("links", () => {
    test("supersedes hides the older memory for as long as the newer one stands", async () => {
      const { ledger, found } = await open();
      const older = await saveMemory(ledger, S, note("timeout is 30 seconds"));
      const newer = await saveMemory(ledger, S, note("timeout is 60 seconds"));
      const link = await linkMemories(ledger, newer, older.id, { type: "supersedes" });
      expect(await found("timeout")).toEqual([newer.content]);
      await failsWith(linkMemories(ledger, older, newer.id, { type: "supersedes" }), "conflict");
      await retireMemory(ledger, newer);
      expect(await found("timeout")).toEqual([older.content]);
      await restoreMemory(ledger, newer);
      expect(await found("timeout")).toEqual([newer.content]);
      await unlink(ledger, link);
      expect(await found("timeout")).toHaveLength(2);
    });

    test("two memories may point at one, and the walk goes both ways", async () => {
      const { ledger } = await open();
      const [a, b, c] = await Promise.all(["a", "b", "c"].map((word) => saveMemory(ledger, S, note(word))));
      await linkMemories(ledger, a, b.id, { type: "references" });
      await linkMemories(ledger, c, b.id, { type: "references" });
      await failsWith(linkMemories(ledger, c, b.id, { type: "references" }), "conflict");
      await failsWith(linkMemories(ledger, c, c.id, { type: "references" }), "validation");
      expect((await relatedMemories(ledger, a, 1)).memories.map(({ id }) => id)).toEqual([b.id]);
      expect((await relatedMemories(ledger, a, 2)).memories.map(({ id }) => id)).toEqual([b.id, c.id]);
      const foreign = await saveMemory(ledger, "other", note("x"));
      await failsWith(linkMemories(ledger, a, foreign.id, { type: "references" }), "not_found");
    });
  });

  describe("scopes", () => {
    test("compare byte for byte, and an empty one names its neighbours", async () => {
      const { ledger, search } = await open();
      const memory = await saveMemory(ledger, S, note("kafka carries events"));
      expect(await search("kafka", S.toUpperCase())).toMatchObject({ hits: [], scope: { known: false, similar: [S] } });
      expect(await search("kafka", `${S} `)).toMatchObject({ hits: [], scope: { known: false, similar: [S] } });
      expect(await search("zebra")).toMatchObject({ hits: [], scope: { known: true } });
      await failsWith(getMemory(ledger, { id: memory.id, scope_id: "other" }), "not_found");
    });

    test("a narrowed caller learns nothing of other scopes", async () => {
      const { ledger } = await open();
      const secret = await saveMemory(ledger, "taem-a", note("hidden"));
      const narrow = ledger.as(ledger.store, (scopeId, right) => scopeId === "team-a" && right === "read");
      expect((await describeScope(narrow, "team-a")).scope).toEqual({ known: false, similar: [] });
      expect(await listScopes(narrow)).toEqual([]);
      await failsWith(getMemory(narrow, { id: secret.id }), "not_found");
      await failsWith(describeScope(narrow, "taem-a"), "forbidden");
      await failsWith(describeScope(narrow, "never-written"), "forbidden");
      await failsWith(saveMemory(narrow, "team-a", note("x")), "forbidden");
    });

    test("a merge moves everything, loses no clashing source and leaves an alias", async () => {
      const { ledger, found } = await open();
      await appendSources(ledger, "old", [source("same", "a copy"), source("clash", "old walrus")]);
      await appendSources(ledger, S, [source("same", "a copy"), source("clash", "new walrus")]);
      const memory = await saveMemory(ledger, "old", note("ferrets guard the queue"));
      await createSession(ledger, "old", { id: "s1", directory: "/x" });
      await mergeScopes(ledger, "old", S);

      expect((await found("walrus")).slice(0, 2).sort()).toEqual(["new walrus", "old walrus"]);
      expect(await found("ferret", "old")).toContain(memory.content);
      expect((await saveMemory(ledger, "old", note("written later"))).scope_id).toBe(S);
      expect(await listScopes(ledger)).toMatchObject([
        { scope_id: S, aliases: ["old"], sources: 3, memories: 2, sessions: 1 },
      ]);
      await failsWith(mergeScopes(ledger, S, "old"), "validation");
      await mergeScopes(ledger, S, "newest");
      expect(await found("ferret", "old")).toContain(memory.content);
    });
  });

  describe("sessions", () => {
    test("are created once, end once, and take prompts even then", async () => {
      const { ledger, found } = await open();
      const session = { id: "a/b c", directory: "/x" };
      await createSession(ledger, S, session);
      expect((await describeScope(ledger, S)).scope.known).toBe(false);
      await failsWith(createSession(ledger, S, session), "conflict");
      await endSession(ledger, session.id, "done");
      await failsWith(endSession(ledger, session.id), "conflict");
      const prompt = { session_id: session.id, content: "rename the otter module" };
      const [first, second] = [await addPrompt(ledger, S, prompt), await addPrompt(ledger, S, prompt)];
      expect(second.id).not.toBe(first.id);
      expect(await found("otter")).toEqual([prompt.content]);
      expect(await listSessions(ledger, undefined)).toMatchObject([{ id: session.id, scope_id: S, summary: "done" }]);
    });
  });

  describe("purge", () => {
    test("of a memory takes its links, and uncovers what it superseded", async () => {
      const { ledger, found } = await open();
      const older = await saveMemory(ledger, S, note("limit is five"));
      const newer = await saveMemory(ledger, S, note("limit is nine"));
      await linkMemories(ledger, newer, older.id, { type: "supersedes" });
      await purgeMemory(ledger, newer);
      await failsWith(memoryHistory(ledger, newer), "not_found");
      expect(await found("limit")).toEqual([older.content]);
    });

    test("of a source, a session and a scope each leave the rest", async () => {
      const { ledger, found } = await open();
      await createSession(ledger, S, { id: "s1", directory: "/x" });
      await addPrompt(ledger, S, { session_id: "s1", content: "heron one" });
      await saveMemory(ledger, S, note("heron two", { session_id: "s1" }));
      await appendSources(ledger, S, [source("a", "heron three"), source("b", "heron four")]);
      await appendSources(ledger, "other", [source("a", "heron five", { session_id: "s1" })]);

      await purgeSource(ledger, (await listSources(ledger, S, { limit: 1 }))[0]);
      expect(await purgeSession(ledger, S, "s1")).toEqual({ sources: 1, memories: 1 });
      await failsWith(getSession(ledger, "s1"), "not_found");
      expect(await found("heron")).toEqual(["heron three"]);
      await purgeScope(ledger, S);
      expect(await describeScope(ledger, S)).toMatchObject({ sources: 0, scope: { known: false } });
      expect(await found("heron", "other")).toEqual(["heron five"]);
      await appendSources(ledger, S, [source("a", "heron six")]);
      expect(await found("heron")).toEqual(["heron six"]);
    });
  });

  test("each write is in the change log, and a failed one is not", async () => {
    const { ledger, changes } = await open();
    const memory = await saveMemory(ledger, S, note("one"));
    await updateMemory(ledger, memory, { content: "two" });
    await failsWith(updateMemory(ledger, memory, { content: "three" }, 1), "conflict");
    await purgeMemory(ledger, memory);
    expect((await changes()).map(({ entity, uuid, op }) => [entity, uuid, op])).toEqual(
      ["put", "put", "purge"].map((op) => ["memory", memory.uuid, op]),
    );
  });

  test("a search neither waits for a write nor sees half of it", async () => {
    const { ledger, found } = await open();
    await saveMemory(ledger, S, note("badger digs"));
    await ledger.write(S, async ({ db }) => {
      await db.deleteFrom("memories").execute();
      expect(await found("badger")).toEqual(["badger digs"]);
    });
  });
}
