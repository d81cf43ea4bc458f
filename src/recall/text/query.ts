import { redact } from "../../memory/redact.js";
import { stripInjected } from "../frame.js";
import { asksTime, type Period, periodsIn } from "./dates.js";
import { languageOf } from "./stop-words.js";
import { eachToken, sentenceEnds, type Token, type Word } from "./terms.js";

/** A longer prompt is read at its two ends, where people put the request around what they paste. */
const MAX_CHARACTERS = 16_000;
/** These bound the work of one search. */
const MAX_TERMS = 128;
const MAX_WORDS = 256;
const MAX_SENTENCE_WORDS = 80;
/** What a statement counts for beside a question: it is often an instruction or something pasted. */
const ASIDE = 0.4;
const LOOSE = 0.6;
const JOINED = 0.5;

export interface QueryWord extends Word {
  stop: boolean;
  /** Its sentence's place in the query, and weight. */
  sentence: number;
  emphasis: number;
  /** It continues the token of the word before it. */
  attached: boolean;
}

export interface Query {
  /** What was used of the text, questions first. */
  text: string;
  words: QueryWord[];
  /** The terms to look up, with their weights. */
  terms: Map<number, number>;
  /** It holds nothing but stop words. */
  vacuous: boolean;
  english: boolean;
  periods: Period[];
  asksTime: boolean;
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

function tokensOf(sentence: string): Token[] {
  const tokens: Token[] = [];
  eachToken(sentence, (token) => tokens.push(token));
  if (tokens.length <= MAX_SENTENCE_WORDS) return tokens;
  return [...tokens.slice(0, MAX_SENTENCE_WORDS / 2), ...tokens.slice(-MAX_SENTENCE_WORDS / 2)];
}

/** Any text is a query: there is no syntax. */
export function parseQuery(raw: string, now = new Date()): Query {
  // Redacted like the items, and because an embeddings API is sent part of it.
  const whole = redact(stripInjected(raw));
  const half = MAX_CHARACTERS / 2;
  const trimmed = whole.length > MAX_CHARACTERS ? `${whole.slice(0, half)}\n${whole.slice(-half)}` : whole;
  const sentences: { text: string; tokens: Token[] }[] = [];
  const texts: string[] = [];
  for (const text of sentencesByPromise(trimmed)) {
    if (texts.length >= MAX_WORDS) break;
    const tokens = tokensOf(text);
    sentences.push({ text, tokens });
    for (const token of tokens) for (const word of token.words) texts.push(word.text);
  }
  const { stopWords, english } = languageOf(texts);
  const vacuous = texts.every((text) => stopWords.has(text));
  const asks = ({ text, tokens }: (typeof sentences)[number]): boolean =>
    isQuestion(text) && tokens.some((token) => token.words.some((word) => !stopWords.has(word.text)));
  const questions = sentences.filter(asks);

  const words: QueryWord[] = [];
  const terms = new Map<number, number>();
  const want = (term: number, weight: number): void => {
    if (!terms.has(term) && terms.size < MAX_TERMS) terms.set(term, weight);
  };
  sentences.forEach((each, sentence) => {
    const emphasis = questions.length === 0 || questions.includes(each) ? 1 : ASIDE;
    for (const token of each.tokens) {
      for (const [index, word] of token.words.entries()) {
        const stop = !vacuous && stopWords.has(word.text);
        if (!stop) want(word.term, emphasis);
        if (!stop) for (const term of word.loose) want(term, (emphasis * LOOSE) / Math.sqrt(word.loose.length));
        if (words.length < MAX_WORDS) words.push({ ...word, stop, sentence, emphasis, attached: index > 0 });
      }
      for (const term of token.joined) want(term, emphasis * JOINED);
    }
  });

  const textOf = (some: typeof sentences): string => some.map(({ text }) => text).join(" ");
  const request = textOf(questions.length > 0 ? questions : sentences.slice(0, 2)).slice(0, 1000);
  const text = questions.length > 0 ? request : textOf(sentences).slice(0, 1000);
  return { text, words, terms, vacuous, english, periods: periodsIn(request, now), asksTime: asksTime(request) };
}
