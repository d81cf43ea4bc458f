import { stripInjected } from "../../text/frame.js";
import { redact } from "../../text/redact.js";
import { asksTime, type Period, periodsIn } from "./dates.js";
import { languageOf } from "./stop-words.js";
import { eachToken, sentenceEnds, type Token, type Word } from "./terms.js";
import { weighToken } from "./weights.js";

/** A longer prompt is read at its two ends, where people put the request around what they paste. */
const MAX_CHARACTERS = 16_000;
/** These bound the work of one search. */
const MAX_TERMS = 128;
const MAX_WORDS = 256;
const MAX_SENTENCE_WORDS = 80;
/** What a statement counts for beside a question: it is often an instruction or something pasted. */
const ASIDE = 0.4;

export interface QueryWord extends Word {
  stop: boolean;
  /** Its sentence's place in the query, and weight. */
  sentence: number;
  emphasis: number;
}

export interface Query {
  /** What was used of the text, questions first. */
  text: string;
  words: QueryWord[];
  /** The terms to look up, with their weights. */
  terms: Map<number, number>;
  /** Those of them that span several words. */
  joined: number[];
  /** It holds nothing but stop words. */
  vacuous: boolean;
  english: boolean;
  periods: Period[];
  asksTime: boolean;
}

interface Sentence {
  text: string;
  tokens: (Token & { capital: boolean })[];
}

const isQuestion = (sentence: string): boolean => /[?？؟]\W*$/.test(sentence.slice(-8));

/** Questions, then the rest from both ends inwards. Lines that differ only in their numbers count once. */
function sentencesByPromise(text: string): string[] {
  const all = sentenceEnds(text).map((end, index, ends) => text.slice(ends[index - 1] ?? 0, end).trim());
  const inwards = all.map((_, index) => all.at(index % 2 === 0 ? index / 2 : -(index + 1) / 2) as string);
  const shapes = new Set<string>();
  const distinct = inwards.filter((sentence) => {
    const shape = sentence.replace(/\d+/g, "0");
    return sentence !== "" && !shapes.has(shape) && shapes.add(shape);
  });
  return [...distinct.filter(isQuestion), ...distinct.filter((sentence) => !isQuestion(sentence))];
}

function tokensOf(sentence: string): Sentence["tokens"] {
  const tokens: Sentence["tokens"] = [];
  eachToken(sentence, (token, offset) => tokens.push({ ...token, capital: /\p{Lu}/u.test(sentence.charAt(offset)) }));
  if (tokens.length <= MAX_SENTENCE_WORDS) return tokens;
  return [...tokens.slice(0, MAX_SENTENCE_WORDS / 2), ...tokens.slice(-MAX_SENTENCE_WORDS / 2)];
}

/** Any text is a query: there is no syntax. */
export function parseQuery(raw: string, now = new Date()): Query {
  // Redacted like the items, and because an embeddings API is sent part of it.
  const whole = redact(stripInjected(raw));
  const half = MAX_CHARACTERS / 2;
  const trimmed = whole.length > MAX_CHARACTERS ? `${whole.slice(0, half)}\n${whole.slice(-half)}` : whole;
  const sentences: Sentence[] = [];
  const texts: string[] = [];
  for (const text of sentencesByPromise(trimmed)) {
    if (texts.length >= MAX_WORDS) break;
    const tokens = tokensOf(text);
    sentences.push({ text, tokens });
    for (const token of tokens) for (const word of token.words) texts.push(word.text);
  }
  const textOf = (some: readonly Sentence[]): string => some.map(({ text }) => text).join(" ");
  const { stopWords, english } = languageOf(texts, textOf(sentences));
  const weigh = (stops: ReadonlySet<string>) =>
    sentences.map(({ tokens }) => tokens.map((token, place) => weighToken(token, token.capital && place > 0, stops)));
  const weighed = weigh(stopWords);
  const saysSomething = weighed.map((tokens) => tokens.some((token) => token.words.some((weight) => weight > 0)));
  const vacuous = !saysSomething.includes(true);
  const questions = sentences.filter(({ text }, index) => isQuestion(text) && saysSomething[index]);

  const words: QueryWord[] = [];
  const terms = new Map<number, number>();
  const joined: number[] = [];
  const want = (term: number, weight: number): void => {
    if (weight > 0 && !terms.has(term) && terms.size < MAX_TERMS) terms.set(term, weight);
  };
  (vacuous ? weigh(new Set()) : weighed).forEach((weights, sentence) => {
    const each = sentences[sentence] as Sentence;
    const emphasis = questions.length === 0 || questions.includes(each) ? 1 : ASIDE;
    weights.forEach((weight, place) => {
      const token = each.tokens[place] as Token;
      token.words.forEach((word, index) => {
        const value = emphasis * (weight.words[index] ?? 0);
        want(word.term, value);
        for (const term of word.loose) want(term, value / Math.sqrt(word.loose.length));
        if (words.length < MAX_WORDS) words.push({ ...word, stop: value === 0, sentence, emphasis });
      });
      token.joined.forEach((term, index) => {
        want(term, emphasis * (weight.joined[index] ?? 0));
        if (terms.has(term)) joined.push(term);
      });
    });
  });

  const request = textOf(questions.length > 0 ? questions : sentences.slice(0, 2)).slice(0, 1000);
  const text = questions.length > 0 ? request : textOf(sentences).slice(0, 1000);
  return {
    text,
    words,
    terms,
    joined,
    vacuous,
    english,
    periods: periodsIn(request, now),
    asksTime: asksTime(request),
  };
}
