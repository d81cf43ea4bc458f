import type { Projection } from "../../memory/projection.js";
import { deleteEntries, deleteIndexes, insertEntries, moveEntries } from "../../store/search-entries.js";
import {
  allBlocks,
  deleteSegments,
  insertSegment,
  newestSegments,
  type SegmentSize,
  segmentHeads,
  segmentHolding,
  segmentsById,
  setRemoved,
} from "../../store/search-segments.js";
import { batches, type Db } from "../../store/store.js";
import { buildSegment, FACTS, Fact, mergeSegments, type Segment, toBytes, toIntegers } from "./segment.js";

/** No merge makes a larger segment, which is what bounds the cost of a write however large the scope is. */
const MAX_MERGE_BYTES = 4 * 1024 * 1024;
/** A segment is merged with the newer ones once they are this many times its size. */
const MERGE_RATIO = 3;
const MAX_MERGE_WIDTH = 32;
/** A segment is rewritten when it has this many removed entries, so that their list stays short. */
const MAX_REMOVED = 256;
const ITEMS_PER_SEGMENT = 5000;

const sizeOf = ({ blocks, facts }: Segment): number =>
  blocks.reduce((sum, { length }) => sum + length, facts.byteLength);

async function store(db: Db, scopeKey: number, segment: Segment): Promise<void> {
  const { firstEntry, facts, directory, blocks } = segment;
  if (facts.length === 0) return;
  const row = {
    scope_key: scopeKey,
    first_entry: firstEntry,
    last_entry: firstEntry + (facts[facts.length - FACTS + Fact.entry] as number),
    bytes: sizeOf(segment),
    removed: "[]",
    directory: toBytes(Int32Array.from(directory)),
    facts: toBytes(facts),
  };
  await insertSegment(db, row, blocks);
}

async function load(db: Db, ids: readonly number[]): Promise<{ stored: Segment[]; removed: Set<number> }> {
  const rows = await segmentsById(db, ids);
  const blocks = await allBlocks(db, ids);
  const stored = rows.map((row) => ({
    firstEntry: row.first_entry,
    facts: toIntegers(row.facts),
    directory: [...toIntegers(row.directory)],
    blocks: blocks.filter((block) => block.segment_id === row.id).map((block) => block.postings),
  }));
  return { stored, removed: new Set(rows.flatMap((row) => JSON.parse(row.removed) as number[])) };
}

/** Replaces consecutive stored segments, and a `fresh` one that follows them, by a single one. */
async function rewrite(db: Db, scopeKey: number, ids: readonly number[], ...fresh: Segment[]): Promise<void> {
  const { stored, removed } = await load(db, ids);
  await deleteSegments(db, ids);
  await store(db, scopeKey, mergeSegments([...stored, ...fresh], removed));
}

/** The newest segments that are due to be merged with a fresh one of `bytes`. */
function dueForMerge(newestFirst: readonly SegmentSize[], bytes: number): number[] {
  let due = 0;
  let newer = bytes;
  for (const [index, head] of newestFirst.entries()) {
    if (newer + head.bytes > MAX_MERGE_BYTES) break;
    if (head.bytes * MERGE_RATIO <= newer) due = index + 1;
    newer += head.bytes;
  }
  return newestFirst.slice(0, due).map((head) => head.id);
}

async function append(db: Db, scopeKey: number, segment: Segment): Promise<void> {
  const due = dueForMerge(await newestSegments(db, scopeKey, MAX_MERGE_WIDTH), sizeOf(segment));
  await (due.length > 0 ? rewrite(db, scopeKey, due, segment) : store(db, scopeKey, segment));
}

/** Keeps the keyword index inside the transaction of each write, so an acknowledged item is searchable at once. */
export const keywordProjection: Projection = {
  async add(db, scopeKey, items) {
    for (const batch of batches(items, ITEMS_PER_SEGMENT)) {
      await append(db, scopeKey, buildSegment(batch, await insertEntries(db, scopeKey, batch)));
    }
  },

  // Postings name documents by their place in the segment, so only the entries change and no text is read again.
  async move(db, fromKey, intoKey) {
    for (const head of await segmentHeads(db, fromKey)) {
      const { stored, removed } = await load(db, [head.id]);
      const segment = removed.size > 0 ? mergeSegments(stored, removed) : (stored[0] as Segment);
      const entries = await moveEntries(db, fromKey, intoKey, head.last_entry);
      const [firstEntry] = entries;
      if (firstEntry === undefined) continue;
      for (const [doc, entry] of entries.entries()) segment.facts[doc * FACTS + Fact.entry] = entry - firstEntry;
      await append(db, intoKey, { ...segment, firstEntry });
    }
    await deleteIndexes(db, fromKey);
  },

  async remove(db, scopeKey, items, { erase }) {
    for (let entries = await deleteEntries(db, items); entries.length > 0; ) {
      const head = await segmentHolding(db, scopeKey, entries.at(-1) as number);
      const removed = [...JSON.parse(head.removed), ...entries.filter((entry) => entry >= head.first_entry)];
      await setRemoved(db, head.id, JSON.stringify(removed));
      if (removed.length >= MAX_REMOVED) await rewrite(db, scopeKey, [head.id]);
      entries = entries.filter((entry) => entry < head.first_entry);
    }
    if (!erase) return;
    for (const head of await segmentHeads(db, scopeKey)) {
      if (head.removed !== "[]") await rewrite(db, scopeKey, [head.id]);
    }
  },

  clear: deleteIndexes,
};
