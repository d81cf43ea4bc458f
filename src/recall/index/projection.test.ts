import fc from "fast-check";
import { expect, test } from "vitest";
import { tempCortex } from "../../../test/support/home.js";
import { saveMemory } from "../../memory/memories.js";
import { mergeScopes } from "../../memory/merge.js";
import { purgeMemory } from "../../memory/purge.js";
import { appendSources } from "../../memory/sources.js";
import { reindexScope } from "../reindex.js";
import { hash } from "../text/terms.js";
import { BlockWriter, TermCursor } from "./postings.js";

test("blocks give back the postings that were written", () => {
  const postings = fc.uniqueArray(fc.nat(1_000_000), { minLength: 1, maxLength: 1500, size: "max" });
  const roundTrip = fc.property(
    fc.uniqueArray(fc.tuple(fc.integer(), postings), { selector: ([term]) => term }),
    (terms) => {
      const lists = terms
        .sort(([a], [b]) => a - b)
        .map(([term, docs]) => [term, docs.sort((a, b) => a - b).flatMap((doc) => [doc, 1 + (doc % 200)])]);
      const writer = new BlockWriter();
      for (const [term, list] of lists) writer.add(term, list);
      const read = [];
      for (const cursor = new TermCursor(writer.finish().blocks); Number.isFinite(cursor.term); cursor.next()) {
        read.push([cursor.term, []]);
        cursor.read((doc, count) => read.at(-1)[1].push(doc, count));
      }
      expect(read).toEqual(lists);
    },
  );
  fc.assert(roundTrip, { numRuns: 20 });
});

test("after edits and merges the index is small, and scores as a rebuilt one does", async () => {
  const { ledger, recall } = await tempCortex();
  for (let step = 0; step < 150; step++) {
    await saveMemory(ledger, "s", {
      title: "note",
      content: `tag${step % 7}x step${step}x`,
      topic_key: `k${(step * step) % 61}`,
    });
  }
  const scores = async () => {
    const { hits } = await recall.search(ledger, { scope_id: "s", query: "tag3x step149x step0x", limit: 100 });
    return Object.fromEntries(hits.map((hit) => [hit.content, hit.score]));
  };
  const before = await scores();
  expect(before).toHaveProperty(["tag2x step149x"]);
  expect(before).not.toHaveProperty(["tag0x step0x"]);
  const segments = await ledger.store.read((db) => db.selectFrom("search_segments").select("id").execute());
  expect(segments.length).toBeLessThan(15);
  expect(await reindexScope(ledger, "s")).toBe(31);
  const after = await scores();
  expect(Object.keys(after).sort()).toEqual(Object.keys(before).sort());
  expect(after["tag2x step149x"]).toBe(before["tag2x step149x"]);
});

test("a scope that took over another's index scores as a rebuilt one does", async () => {
  const { ledger, recall } = await tempCortex();
  for (let step = 0; step < 90; step++) {
    const scope = step % 3 ? "from" : "into";
    // Some ids are in both scopes, with the same text or another, and most memories have had earlier revisions.
    const number = Math.floor(step / 3);
    const source = { source_id: `s${number}`, content: `tag${number % 5}x said${number}x ${number % 2 ? scope : ""}` };
    await appendSources(ledger, scope, [source, { source_id: `own${step}`, content: `tag${step % 7}x own${step}x` }]);
    await saveMemory(ledger, scope, {
      title: "note",
      content: `tag3x step${step}x`,
      topic_key: `${scope}${step % 11}`,
    });
  }
  const scores = async (scope_id) => {
    const { hits } = await recall.search(ledger, { scope_id, query: "tag3x said4x own7x step1x step88x", limit: 100 });
    return hits.map((hit) => `${hit.kind} ${hit.id} ${hit.content} ${hit.score.toFixed(6)}`).sort();
  };
  await scores("from");
  await mergeScopes(ledger, "from", "into");
  const merged = await scores("into");
  expect(merged.filter((hit) => /said4x|own7x|step88x/.test(hit))).toHaveLength(3);
  expect(await scores("from")).toEqual(merged);
  await reindexScope(ledger, "into");
  expect(await scores("into")).toEqual(merged);
});

test("a purge leaves no term of any revision", async () => {
  const { ledger } = await tempCortex();
  const { id } = await saveMemory(ledger, "s", { title: "a", content: "zebra", topic_key: "k" });
  for (const content of ["one", "two", "three", "four"]) await saveMemory(ledger, "s", { title: "a", content });
  await saveMemory(ledger, "s", { title: "a", content: "okapi", topic_key: "k" });
  const stored = async () => {
    const blocks = await ledger.store.read((db) => db.selectFrom("search_blocks").select("postings").execute());
    return ["zebra", "okapi", "two"].filter((word) =>
      blocks.some(({ postings }) => new TermCursor([postings]).seek(hash(word))),
    );
  };
  expect(await stored()).toEqual(["zebra", "okapi", "two"]);
  await purgeMemory(ledger, { id });
  expect(await stored()).toEqual(["two"]);
});
