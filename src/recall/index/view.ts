import { type SegmentHead, segmentHeads, segmentsById, someBlocks } from "../../store/search-segments.js";
import type { Db } from "../../store/store.js";
import { floorIndex, TermCursor } from "./postings.js";
import { FACTS, Fact, Flag, toIntegers } from "./segment.js";
import { Sessions } from "./sessions.js";

/** The live documents that hold one term, rising, and how often each does. */
export interface TermList {
  docs: Int32Array;
  counts: Uint8Array;
}

/** The part of a stored segment that stays in memory. It never changes, so its id is enough to validate it. */
interface Loaded {
  id: number;
  directory: Int32Array;
  facts: Int32Array;
  entries: Float64Array;
  tally: Tally;
  authors: Set<number>;
  /** The replies that only took note. */
  noted: number[];
}

/** Counts over documents. `words` are those of prose, and `actionWords` those of actions. */
const emptyTally = () => ({ words: 0, actions: 0, actionWords: 0, memories: 0, statements: 0, coding: 0 });
type Tally = ReturnType<typeof emptyTally>;

function count(tally: Tally, facts: Int32Array, doc: number, sign: 1 | -1): void {
  const flags = facts[doc * FACTS + Fact.flags] as number;
  const words = sign * (facts[doc * FACTS + Fact.length] as number);
  if (flags & Flag.action) {
    tally.actions += sign;
    tally.actionWords += words;
  } else tally.words += words;
  if (flags & Flag.memory) tally.memories += sign;
  if (flags & Flag.states) tally.statements += sign;
  if (flags & Flag.coding) tally.coding += sign;
}

/** A scope without actions is one of coding work when this share of its sources talks of code. */
const CODING_SHARE = 0.2;

/** How far apart two turns of a session can be in the log, when other sessions write in between. */
const NEIGHBOUR_REACH = 48;

/** One snapshot of a scope's keyword index. A document is a position in it, in the order of writing. */
export class IndexView {
  readonly size: number;
  /** The number of documents of prose that were not removed, and their mean length. */
  readonly live: number;
  readonly meanLength: number;
  readonly meanActionLength: number;
  readonly tally = emptyTally();
  /** The scope holds coding work, and not plain conversation or notes. */
  readonly isWork: boolean;
  readonly entries: Float64Array;
  readonly facts: Int32Array;
  readonly removed: Uint8Array;
  private readonly starts: number[] = [];
  private grouped: Sessions | undefined;

  constructor(
    readonly segments: readonly Loaded[],
    removedEntries: readonly number[],
  ) {
    this.size = segments.reduce((sum, segment) => sum + segment.entries.length, 0);
    this.entries = new Float64Array(this.size);
    this.facts = new Int32Array(this.size * FACTS);
    this.removed = new Uint8Array(this.size);
    let start = 0;
    const { tally } = this;
    for (const segment of segments) {
      this.starts.push(start);
      this.entries.set(segment.entries, start);
      this.facts.set(segment.facts, start * FACTS);
      start += segment.entries.length;
      for (const name of Object.keys(tally) as (keyof Tally)[]) tally[name] += segment.tally[name];
    }
    for (const entry of removedEntries) {
      const doc = floorIndex(this.entries, entry);
      this.removed[doc] = 1;
      count(tally, this.facts, doc, -1);
    }
    segments.forEach(({ noted }, place) => {
      for (const doc of noted) this.markNoted((this.starts[place] as number) + doc);
    });
    this.live = this.size - removedEntries.length - tally.actions;
    this.meanLength = Math.max(1, tally.words / Math.max(1, this.live));
    this.meanActionLength = Math.max(1, tally.actionWords / Math.max(1, tally.actions));
    this.isWork = tally.actions > 0 || tally.coding > CODING_SHARE * (this.live - tally.memories);
  }

  get sessions(): Sessions {
    this.grouped ??= new Sessions(this);
    return this.grouped;
  }

  fact(doc: number, name: keyof typeof Fact): number {
    return this.facts[doc * FACTS + Fact[name]] as number;
  }

  has(doc: number, flag: keyof typeof Flag): boolean {
    return ((this.facts[doc * FACTS + Fact.flags] as number) & Flag[flag]) !== 0;
  }

  hasAuthor(label: number): boolean {
    return this.segments.some(({ authors }) => authors.has(label));
  }

  /** The live document of an entry, or -1. */
  docOf(entry: number): number {
    const doc = floorIndex(this.entries, entry);
    return this.entries[doc] === entry && !this.removed[doc] ? doc : -1;
  }

  /** The source before (-1) or after (1) this one in its session, or -1. */
  neighbour(doc: number, step: -1 | 1): number {
    if (doc < 0 || this.has(doc, "memory")) return -1;
    const { facts } = this;
    const session = facts[doc * FACTS + Fact.session];
    if (session === 0) return -1;
    for (let gap = 1, other = doc + step; gap <= NEIGHBOUR_REACH && other >= 0 && other < this.size; gap++) {
      if (facts[other * FACTS + Fact.session] === session && !this.removed[other] && !this.has(other, "memory")) {
        return other;
      }
      other += step;
    }
    return -1;
  }

  /** `db` must be the snapshot that this view was opened on. */
  async lists(db: Db, terms: readonly number[]): Promise<Map<number, TermList>> {
    const sorted = [...new Set(terms)].sort((a, b) => a - b);
    const wanted = this.segments.flatMap(({ id, directory }) => {
      const numbers = [...new Set(sorted.map((term) => floorIndex(directory, term)))].filter((number) => number >= 0);
      return numbers.length > 0 ? [[id, numbers] as const] : [];
    });
    const blocks = new Map<number, Buffer[]>(wanted.map(([id]) => [id, []]));
    const rows = (await someBlocks(db, wanted)).sort((a, b) => a.number - b.number);
    for (const row of rows) blocks.get(row.segment_id)?.push(row.postings);
    const cursors = this.segments.map(({ id }) => new TermCursor(blocks.get(id) ?? []));
    return new Map(sorted.map((term) => [term, this.collect(cursors, term)]));
  }

  private markNoted(reply: number): void {
    const prompt = this.neighbour(reply, -1);
    if (this.removed[reply] || prompt < 0 || !this.has(prompt, "prompt")) return;
    // "Got it." may also be the first word of an agent that goes on to work.
    const next = this.neighbour(reply, 1);
    if (next >= 0 && !this.has(next, "prompt")) return;
    if (!this.has(prompt, "states")) this.tally.statements++;
    (this.facts[prompt * FACTS + Fact.flags] as number) |= Flag.states | Flag.noted;
  }

  private collect(cursors: readonly TermCursor[], term: number): TermList {
    const total = cursors.reduce((sum, cursor) => sum + (cursor.seek(term) ? cursor.docCount : 0), 0);
    const docs = new Int32Array(total);
    const counts = new Uint8Array(total);
    const { removed } = this;
    let length = 0;
    let start = 0;
    const keep = (doc: number, count: number): void => {
      if (removed[start + doc]) return;
      docs[length] = start + doc;
      counts[length++] = Math.min(count, 255);
    };
    cursors.forEach((cursor, index) => {
      start = this.starts[index] as number;
      if (cursor.term === term) cursor.read(keep);
    });
    return { docs: docs.subarray(0, length), counts: counts.subarray(0, length) };
  }
}

/** A scope's last view. Each use checks it against the database, which other processes write to as well. */
export class ViewCache {
  private last: { signature: string; view: IndexView } | undefined;

  async open(db: Db, scopeKey: number): Promise<IndexView> {
    const heads = await segmentHeads(db, scopeKey);
    const signature = heads.map((head) => head.id + head.removed).join();
    if (this.last?.signature === signature) return this.last.view;
    const view = new IndexView(
      await this.load(db, heads),
      heads.flatMap((head) => JSON.parse(head.removed)),
    );
    this.last = { signature, view };
    return view;
  }

  private async load(db: Db, heads: readonly SegmentHead[]): Promise<Loaded[]> {
    const loaded = new Map(this.last?.view.segments.map((segment) => [segment.id, segment]));
    const missing = heads.map((head) => head.id).filter((id) => !loaded.has(id));
    for (const row of await segmentsById(db, missing)) {
      const facts = toIntegers(row.facts);
      const entries = new Float64Array(facts.length / FACTS);
      const authors = new Set<number>();
      const tally = emptyTally();
      const noted: number[] = [];
      for (let doc = 0; doc < entries.length; doc++) {
        entries[doc] = row.first_entry + (facts[doc * FACTS + Fact.entry] as number);
        count(tally, facts, doc, 1);
        if ((facts[doc * FACTS + Fact.flags] as number) & Flag.noted) noted.push(doc);
        if (!((facts[doc * FACTS + Fact.flags] as number) & (Flag.memory | Flag.action)))
          authors.add(facts[doc * FACTS + Fact.label] as number);
      }
      loaded.set(row.id, { id: row.id, directory: toIntegers(row.directory), facts, entries, tally, authors, noted });
    }
    return heads.map((head) => loaded.get(head.id) as Loaded);
  }
}
