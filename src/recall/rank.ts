import { Best } from "./best.js";
import { floorIndex } from "./index/postings.js";
import { FACTS, Fact, labelOf } from "./index/segment.js";
import type { IndexView, TermList } from "./index/view.js";
import { nearness } from "./text/dates.js";
import type { Query } from "./text/query.js";

/** BM25's saturation and length normalisation. */
const K = 0.7;
const B = 0.75;

/** What each signal can add, where the best keyword match is 1. */
export const WEIGHTS = {
  words: 1,
  /** The words, anywhere in the item's session. */
  session: 0.4,
  /** The query names the author, or the time. */
  author: 0.5,
  date: 1,
  /** The query asks when, and a turn says "yesterday" or the like. */
  time: 0.4,
  /** Times the logarithm of a turn's length over the mean, because a short "Thanks!" is seldom the answer. */
  substance: 0.15,
  /** Someone chose to keep it. */
  memory: 0.35,
  /** The words stand in one sentence, or in the query's order. */
  passage: 1,
  phrase: 0.75,
  /** The model finds the item to be about the same thing. */
  meaning: 1,
} as const;

/**
 * How much a word counts for a turn when it is two or one before, or one or two after it. The turn after a question
 * is its answer, and often repeats none of its words.
 */
const AROUND = [0.35, 0.2, 0.2, 0.1] as const;
const AFTER_QUESTION = 0.7;

/** These name a side of a conversation. In a query they are ordinary words, as in "user by id". */
const ROLES = new Set(["user", "assistant", "system", "tool", "agent", "human"]);

/** A document of the index, with its score and what each signal added to it. */
export interface Scored {
  doc: number;
  score: number;
  signals: Record<string, number>;
}

export const rarityOf = (holders: number, all: number): number => Math.log(1 + (all - holders + 0.5) / (holders + 0.5));

/** The flags of what someone meant to last: a memory, or a prompt that states something. */
export type Kept = "memory" | "states";

export function addSignal(scored: Scored, name: string, value: number): void {
  if (value === 0) return;
  scored.signals[name] = value;
  scored.score += value;
}

export const byScore = (a: Scored, b: Scored): number => b.score - a.score || b.doc - a.doc;

/** Scores one query against one snapshot of a scope's index. Every statistic is the scope's own. */
export class Ranking {
  readonly weights: Record<"words" | "meaning" | "passage" | "phrase", number> = WEIGHTS;
  /** The terms of the query's words that name an author in this scope. */
  readonly names = new Set<number>();
  /** The highest keyword score, which `rank` scales to 1. */
  scale = 1;
  private readonly authors = new Set<number>();
  private readonly terms: (TermList & { weight: number })[] = [];

  constructor(
    protected readonly view: IndexView,
    protected readonly query: Query,
    protected readonly lists: ReadonlyMap<number, TermList>,
    protected readonly admits: (doc: number) => boolean,
  ) {
    const named = query.words.filter(({ text, stop }) => !stop && !ROLES.has(text) && view.hasAuthor(labelOf(text)));
    for (const word of named) {
      this.authors.add(labelOf(word.text));
      this.names.add(word.term);
    }
    // A turn that contains "Ada" is mostly said to Ada, not by her. So an author's name counts little as a word.
    const muted = new Set(named.flatMap((word) => [word.term, ...word.loose]));
    for (const term of query.terms.keys()) {
      const list = lists.get(term) as TermList;
      if (list.docs.length > 0) this.terms.push({ ...list, weight: this.weight(term) * (muted.has(term) ? 0.2 : 1) });
    }
  }

  /** How many documents hold the term, or how many of those with this flag. */
  holders(term: number, flag?: Kept): number {
    const docs = this.lists.get(term)?.docs ?? new Int32Array();
    return flag ? docs.reduce((sum, doc) => sum + Number(this.view.has(doc, flag)), 0) : docs.length;
  }

  /** What a term of the query weighs in this scope. */
  weight(term: number): number {
    return (this.query.terms.get(term) ?? 0) * rarityOf(this.holders(term), this.view.live);
  }

  /** The `count` most promising documents, from one pass over the postings. */
  seeds(count: number): number[] {
    const { facts, size, meanLength, removed } = this.view;
    const scores = new Float32Array(size);
    const base = K * (1 - B);
    const slope = (K * B) / meanLength;
    let top = 0;
    for (const { docs, counts, weight } of this.terms) {
      for (let index = 0; index < docs.length; index++) {
        const doc = docs[index] as number;
        const times = counts[index] as number;
        const length = facts[doc * FACTS + Fact.length] as number;
        const score = (scores[doc] as number) + (weight * times) / (times + base + slope * length);
        scores[doc] = score;
        if (score > top) top = score;
      }
    }
    const { periods } = this.query;
    const reach =
      (this.authors.size > 0 ? WEIGHTS.author : 0) + (periods.length > 0 ? WEIGHTS.date : 0) + WEIGHTS.memory;
    const best = new Best(count);
    for (let doc = size - 1; doc >= 0; doc--) {
      const words = (scores[doc] as number) / (top || 1);
      if ((words === 0 && periods.length === 0) || words + reach < best.floor) continue;
      const date = this.date(doc);
      if ((words === 0 && date === 0) || removed[doc] || !this.admits(doc)) continue;
      best.offer(doc, words + date + this.author(doc) + (this.view.has(doc, "memory") ? words * WEIGHTS.memory : 0));
    }
    return best.docs();
  }

  /** The documents with this flag that hold most of the query, however many others outrank them. */
  bestKept(flag: Kept, count: number): number[] {
    const scores = new Map<number, number>();
    for (const { docs, weight } of this.terms) {
      for (const doc of docs) if (this.view.has(doc, flag)) scores.set(doc, (scores.get(doc) ?? 0) + weight);
    }
    const best = new Best(count);
    for (const [doc, score] of scores) if (this.admits(doc)) best.offer(doc, score);
    return best.docs();
  }

  /** Puts the scored documents in the order in which they are shown. */
  order<Each extends Scored>(ranked: Each[]): Each[] {
    return ranked.sort(byScore);
  }

  /** Scores the seeds and the turns around them, best first. */
  rank(seeds: readonly number[]): Scored[] {
    const { view } = this;
    const pool = new Set(seeds);
    for (const seed of seeds) for (const doc of this.around(seed)) if (doc >= 0) pool.add(doc);
    const docs = [...pool];
    const { own, inContext, inSession } = this.keywordScores(docs);
    this.scale = Math.max(...inContext) || 1;
    const sessionScale = Math.max(...inSession) || 1;

    const results = docs.map((doc, index) => {
      const scored = { doc, score: 0, signals: {} };
      const words = (own[index] as number) / this.scale;
      const match = (inContext[index] as number) / this.scale;
      addSignal(scored, "words", words);
      addSignal(scored, "neighbours", match - words);
      addSignal(scored, "session", (WEIGHTS.session * (inSession[index] as number)) / sessionScale);
      addSignal(scored, "author", this.author(doc));
      addSignal(scored, "date", this.date(doc));
      if (this.query.asksTime && view.has(doc, "tellsTime") && view.fact(doc, "session") !== 0)
        addSignal(scored, "time", WEIGHTS.time * Math.min(1, 2 * match));
      if (view.has(doc, "memory")) addSignal(scored, "memory", WEIGHTS.memory * words);
      else if (view.fact(doc, "session") !== 0) {
        const ratio = (view.fact(doc, "length") + 5) / (view.meanLength + 5);
        addSignal(scored, "substance", WEIGHTS.substance * Math.max(-1, Math.min(0.5, Math.log(ratio))));
      }
      return scored;
    });
    return results.sort(byScore);
  }

  private author(doc: number): number {
    const { authors, view } = this;
    if (authors.size === 0) return 0;
    // A memory has no author. If its text names the person, it gets the same bonus as that person's own turns.
    const named = view.has(doc, "memory")
      ? [...this.names].some((term) => countIn(this.lists.get(term), doc) > 0)
      : authors.has(view.fact(doc, "label"));
    return named ? WEIGHTS.author / authors.size : 0;
  }

  protected date(doc: number): number {
    const { periods } = this.query;
    return periods.length === 0 ? 0 : WEIGHTS.date * nearness(this.view.fact(doc, "time"), periods);
  }

  /** In the order of `AROUND`; -1 where there is none. */
  private around(doc: number): number[] {
    const { view } = this;
    const before = view.neighbour(doc, -1);
    const after = view.neighbour(doc, 1);
    const docs = [view.neighbour(before, -1), before, after, view.neighbour(after, 1)];
    return docs.map((other) => (other >= 0 && this.admits(other) ? other : -1));
  }

  /** BM25 of each document: alone, with its neighbours as fields of lower weight, and together with the others of its session. */
  private keywordScores(docs: readonly number[]): Record<"own" | "inContext" | "inSession", Float64Array> {
    const { view } = this;
    // Every document that is needed gets a slot, those to be scored first, so that each is looked up once for a term.
    const slots = new Map(docs.map((doc, slot) => [doc, slot]));
    const slotOf = (doc: number): number => slots.get(doc) ?? slots.set(doc, slots.size).size - 1;
    const fields = docs.map((doc) =>
      this.around(doc).flatMap((other, place) => {
        if (other < 0) return [];
        const answers = place === 1 && view.has(other, "question");
        return { slot: slotOf(other), weight: answers ? AFTER_QUESTION : (AROUND[place] as number) };
      }),
    );
    const needed = [...slots.keys()];
    const norms = needed.map((doc) => 1 - B + (B * view.fact(doc, "length")) / view.meanLength);
    // An item outside any conversation is a session of its own.
    const firsts = new Map<number, number>();
    const sessions = docs.map((doc, slot) => {
      const session = view.has(doc, "memory") ? 0 : view.fact(doc, "session");
      if (session !== 0 && !firsts.has(session)) firsts.set(session, slot);
      return firsts.get(session) ?? slot;
    });

    const own = new Float64Array(docs.length);
    const inContext = new Float64Array(docs.length);
    const inSession = new Float64Array(docs.length);
    const counts = new Float64Array(needed.length);
    const sessionCounts = new Float64Array(docs.length);
    for (const term of this.terms) {
      const gain = (count: number): number => (term.weight * count) / (count + K);
      sessionCounts.fill(0);
      for (let slot = 0; slot < needed.length; slot++) {
        counts[slot] = countIn(term, needed[slot] as number) / (norms[slot] as number);
        if (slot < docs.length) (sessionCounts[sessions[slot] as number] as number) += counts[slot] as number;
      }
      for (let slot = 0; slot < docs.length; slot++) {
        let count = counts[slot] as number;
        (own[slot] as number) += gain(count);
        for (const field of fields[slot] ?? []) count += field.weight * (counts[field.slot] as number);
        (inContext[slot] as number) += gain(count);
        (inSession[slot] as number) += gain(sessionCounts[sessions[slot] as number] as number);
      }
    }
    return { own, inContext, inSession };
  }
}

function countIn(list: TermList | undefined, doc: number): number {
  if (!list) return 0;
  const index = floorIndex(list.docs, doc);
  return index >= 0 && list.docs[index] === doc ? (list.counts[index] as number) : 0;
}
