import fc from "fast-check";
import { expect, test } from "vitest";
import { tempCortex } from "../../../test/support/home.js";
import { saveMemory } from "../../memory/memories.js";
import { purgeMemory } from "../../memory/purge.js";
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
