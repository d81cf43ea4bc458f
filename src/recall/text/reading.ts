import { clipBytes } from "../../text/clip.js";
import type { QueryWord } from "./query.js";
import { eachToken, grams, plainForm, sentenceEnds, type Word } from "./terms.js";

// The index knows which terms an item holds. Reading its text adds where they stand and what nearly matches,
// which is affordable for the few best items.

/** Of a longer text, only the most promising stretch of this many characters is read. */
const STRETCH = 2400;
/** The share of a query word's trigrams that another word needs to count as a form, compound or typo of it. */
const MIN_LIKENESS = 0.45;

export interface Reading {
  /** For each word of the query: 1 if the text holds it, less for a similar word, else 0. */
  strength: Float32Array;
  /** For each word of the query: how well the text has it straight after the query's previous word. */
  follows: Float32Array;
  /** The weight of the query's words in the best sentence, and in the query's own order. */
  passage: number;
  phrases: number;
  /** Where the weightiest match of the best sentence is. */
  focus: number;
}

type Match = readonly [index: number, strength: number];

const trigramsOf = (text: string): Set<string> =>
  new Set(text.length < 4 || /\d/.test(text) ? [] : grams(` ${text} `, 3));

/** They start alike, or one is part of the other. A shared ending alone, as in "-ation", is no likeness. */
const sharesStem = (a: string, b: string): boolean =>
  a.startsWith(b.slice(0, 2)) || a.includes(b.slice(1, -1)) || b.includes(a.slice(1, -1));

function append<K>(map: Map<K, number[]>, key: K, index: number): void {
  map.set(key, [...(map.get(key) ?? []), index]);
}

/** Reads texts against one query. */
export class Reader {
  private readonly byTerm = new Map<number, number[]>();
  private readonly byTrigram = new Map<string, number[]>();
  private readonly trigramCounts: number[];
  private readonly seen = new Map<string, Match[]>();

  /** `weights` has one number for each of the `words`. */
  constructor(
    private readonly words: readonly QueryWord[],
    private readonly weights: readonly number[],
    /** The weights of the terms that span several words. */
    private readonly joined: ReadonlyMap<number, number>,
  ) {
    this.trigramCounts = words.map((word, index) => {
      append(this.byTerm, word.term, index);
      const trigrams = word.stop ? new Set<string>() : trigramsOf(word.text);
      for (const trigram of trigrams) append(this.byTrigram, trigram, index);
      return trigrams.size;
    });
  }

  read(whole: string): Reading {
    const start = this.bestStretch(whole);
    const text = whole.slice(start, start + STRETCH);
    const ends = sentenceEnds(text);
    const strength = new Float32Array(this.words.length);
    const follows = new Float32Array(this.words.length);
    const inSentence = new Float32Array(this.words.length);
    const best = { passage: 0, focus: start };
    let sentence = { number: 0, weight: 0, peak: 0, focus: 0 };
    const joinedInSentence = new Set<number>();
    let previous: Match[] = [];
    eachToken(text, (token, offset) => {
      while (offset >= (ends[sentence.number] as number)) {
        sentence = { number: sentence.number + 1, weight: 0, peak: 0, focus: 0 };
        inSentence.fill(0);
        joinedInSentence.clear();
      }
      for (const term of token.joined) {
        if (!this.joined.has(term) || joinedInSentence.has(term)) continue;
        joinedInSentence.add(term);
        sentence.weight += this.joined.get(term) as number;
      }
      for (const word of token.words) {
        const matches = this.matchesOf(word);
        for (const [index, value] of matches) {
          const before = previous.find(([other]) => other === index - 1)?.[1] ?? 0;
          strength[index] = Math.max(strength[index] as number, value);
          follows[index] = Math.max(follows[index] as number, value * before);
          const gain = (value - (inSentence[index] as number)) * (this.weights[index] as number);
          if (gain <= 0) continue;
          inSentence[index] = value;
          sentence.weight += gain;
          if (gain > sentence.peak) Object.assign(sentence, { peak: gain, focus: start + offset });
        }
        previous = matches;
      }
      if (sentence.weight > best.passage) Object.assign(best, { passage: sentence.weight, focus: sentence.focus });
    });
    const pairWeight = (index: number): number => ((this.weights[index - 1] ?? 0) + (this.weights[index] ?? 0)) / 2;
    return {
      strength,
      follows,
      phrases: follows.reduce((sum, value, index) => sum + value * pairWeight(index), 0),
      ...best,
    };
  }

  private matchesOf(word: Word): Match[] {
    let matches = this.seen.get(word.text);
    if (matches) return matches;
    const exact = this.byTerm.get(word.term) ?? [];
    matches = exact.map((index) => [index, 1]);
    const shared: number[] = [];
    const padded = ` ${word.text} `;
    for (let at = 0; word.text.length > 3 && at < word.text.length; at++) {
      const holders = this.byTrigram.get(padded.slice(at, at + 3));
      if (holders) shared.push(...holders);
    }
    for (const index of shared.length > 1 ? new Set(shared) : []) {
      const likeness = shared.filter((other) => other === index).length / (this.trigramCounts[index] as number);
      if (likeness < MIN_LIKENESS || exact.includes(index)) continue;
      if (sharesStem((this.words[index] as QueryWord).text, word.text)) matches.push([index, Math.min(likeness, 0.9)]);
    }
    this.seen.set(word.text, matches);
    return matches;
  }

  private bestStretch(text: string): number {
    if (text.length <= STRETCH) return 0;
    const needles = this.words.flatMap(({ text, stop }, index) => {
      const stem = /\d/.test(text) ? text : text.slice(0, Math.max(4, text.length - 3));
      return stop ? [] : { stem, weight: this.weights[index] as number };
    });
    const heaviest = needles.sort((a, b) => b.weight - a.weight).slice(0, 12);
    let best = { start: 0, weight: 0 };
    for (let start = 0; start < text.length; start += STRETCH - 400) {
      const stretch = plainForm(text.slice(start, start + STRETCH));
      const weight = heaviest.reduce((sum, needle) => sum + (stretch.includes(needle.stem) ? needle.weight : 0), 0);
      if (weight > best.weight) best = { start, weight };
    }
    return best.start;
  }
}

const ELLIPSIS = "…";

/** At most `maxBytes` of `text` around the offset `focus`, cut between sentences or words where there are any. */
export function excerpt(text: string, focus: number, maxBytes: number): string {
  if (Buffer.byteLength(text) <= maxBytes) return text;
  const room = maxBytes - 2 * Buffer.byteLength(ELLIPSIS);
  const after = Buffer.byteLength(text.slice(focus, focus + room));
  const leadBytes = Math.max(room / 3, room - after);
  let lead = text.slice(Math.max(0, focus - Math.floor(leadBytes)), focus);
  while (Buffer.byteLength(lead) > leadBytes) lead = lead.slice(Math.ceil(lead.length / 8));
  let start = focus - lead.length;
  if (start > 0) {
    const [end = 0] = sentenceEnds(lead);
    start += end < lead.length ? end : lead.search(/\s|$/) % Math.max(1, lead.length);
  }
  const rest = text.slice(start, start + room + 1).replace(/^[\udc00-\udfff]/, "");
  const kept = clipBytes(rest, room);
  const shown = kept === rest ? kept : kept.replace(/\s\S{0,24}$/, "") + ELLIPSIS;
  return (start > 0 ? ELLIPSIS : "") + shown.trim();
}
