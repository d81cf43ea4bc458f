import { stripInjected } from "../../text/frame.js";
import { redact } from "../../text/redact.js";
import { asksTime, type Period, periodsIn } from "./dates.js";
import { isRoutine } from "./routine.js";
import { languageOf } from "./stop-words.js";
import { eachToken, sentencesOf, type Token, type Word } from "./terms.js";
import { weighToken } from "./weights.js";

/** A longer prompt is read at its two ends, where people put the request around what they paste. */
const MAX_CHARACTERS = 16_000;
/** These bound the work of one search. */
const MAX_TERMS = 128;
const MAX_WORDS = 256;
const MAX_SENTENCE_WORDS = 80;
/** What a sentence counts for beside the request: it is often an instruction, or something pasted. */
const ASIDE = 0.4;
/** And what one counts for that only says how to answer. */
const MANNER_ASIDE = 0.05;
/** A prompt of more sentences or lines than this is a request with a description or a log. */
const SHORT_SENTENCES = 6;
/** How much of the prompt the embedding model is given. */
const TEXT_CHARACTERS = 1000;

/** Says how to answer, and not what about. */
const MANNER =
  /^\W*(?:(?:please|and|but|also|just)\W+){0,3}(?:keep (?:it|this|things|your|the (?:answer|reply|response|change|diff))|(?:be|answer|reply|respond|cite)\b|don['’]?t|do not|no need|only (?:answer|reply|use|say)|(?:use|no) (?:bullet|markdown|plain|emoji|tools))/i;
/** The same, wherever it stands in its sentence. */
const MANNER_PHRASE =
  /\b(?:your (?:answer|reply|response)|step[- ]by[- ]step|in a hurry|from memory|(?:one|two|three|few|\d+) (?:short )?(?:sentences?|paragraphs?)|no (?:\w+ )?(?:preamble|explanations?|commentary)|(?:without|avoid) (?:using|running|reading|opening|editing) (?:any |other |shell )?(?:tools|commands|files))\b/i;
const tellsManner = (sentence: string): boolean => MANNER.test(sentence) || MANNER_PHRASE.test(sentence);
/** Where such an instruction starts, in a prompt that has no full stop before it. */
const MANNER_START = / (?=Keep |Be |Answer |Reply |Respond |Do not |Don['’]t |keep it |be brief|answer (?:in|briefly))/;
/** Words joined by hyphens alone, as in "force-push", which unlike `force_push` is no name in code. */
const HYPHENATED = /^\p{L}+(?:-\p{L}+)+(?![_./:]*[\p{L}\p{N}])/u;
/** The question is about the work in hand, and not about the project. */
const POINTS_AT_PRESENT = /\b(?:this|that|these|those|it|you|your|here|now|still)\b/i;

export interface QueryWord extends Word {
  stop: boolean;
  /** It could stand in a prompt about anything. No part of an identifier or a path is. */
  routine: boolean;
  /** The terms of the identifiers and paths that it is part of. */
  partOf: number[];
  /** Its sentence's place in the query, and weight. */
  sentence: number;
  emphasis: number;
}

export interface Query {
  /** The whole prompt, redacted. */
  whole: string;
  /** What it is about, for the embedding model. */
  text: string;
  /** The text of each word's `sentence`. */
  sentences: string[];
  words: QueryWord[];
  /** The terms to look up, with their weights, and how often each occurs. */
  terms: Map<number, number>;
  repeats: Map<number, number>;
  /** Those of them that span several words. */
  joined: number[];
  /** It holds nothing but stop words. */
  vacuous: boolean;
  /** How many different words name its subject. "Commit this" has none. */
  specific: number;
  /** It asks how things are done, as "How do we run the tests?" does. */
  asksPractice: boolean;
  /** It is more than a few sentences or lines. */
  long: boolean;
  english: boolean;
  periods: Period[];
  asksTime: boolean;
}

interface Sentence {
  text: string;
  /** Its place in the prompt. */
  place: number;
  /** It is a question, and stands where a request would. */
  asks: boolean;
  tokens: (Token & { capital: boolean; isName: boolean })[];
}

const isQuestion = (sentence: string): boolean => /[?？؟]\W*$/.test(sentence.slice(-8));

/** Questions, then the rest from both ends inwards. Lines that differ only in their numbers count once. */
function byPromise(all: readonly string[]): Omit<Sentence, "tokens">[] {
  const shapes = new Set<string>();
  const distinct = all.flatMap((_, index) => {
    const place = index % 2 === 0 ? index / 2 : all.length - (index + 1) / 2;
    const text = all[place] as string;
    const shape = text.replace(/\d+/g, "0");
    if (shapes.has(shape)) return [];
    shapes.add(shape);
    // A question in the middle of a long text is part of what was pasted.
    return { text, place, asks: index < SHORT_SENTENCES && isQuestion(text) };
  });
  return distinct.sort((a, b) => Number(b.asks) - Number(a.asks));
}

function tokensOf(sentence: string): Sentence["tokens"] {
  const tokens: Sentence["tokens"] = [];
  eachToken(sentence, (token, offset) => {
    const isName = token.joined.length > 0 && !HYPHENATED.test(sentence.slice(offset, offset + 80));
    tokens.push({ ...token, capital: /\p{Lu}/u.test(sentence.charAt(offset)), isName });
  });
  if (tokens.length <= MAX_SENTENCE_WORDS) return tokens;
  return [...tokens.slice(0, MAX_SENTENCE_WORDS / 2), ...tokens.slice(-MAX_SENTENCE_WORDS / 2)];
}

/** The sentences that say what is wanted. `naming` are those that name anything specific. */
function requestAmong(sentences: readonly Sentence[], naming: readonly Sentence[], long: boolean): readonly Sentence[] {
  const onSubject = naming.filter(({ text }) => !tellsManner(text));
  const candidates = [onSubject, naming].find((some) => some.length > 0) ?? sentences;
  const questions = candidates.filter(({ asks }) => asks);
  if (!long) return questions.length > 0 ? questions : candidates;
  const title = candidates.reduce((a, b) => (b.place < a.place ? b : a));
  return [...new Set([...questions, title])];
}

const textOf = (some: readonly { text: string }[]): string => some.map(({ text }) => text).join(" ");

/** Any text is a query: there is no syntax. */
export function parseQuery(raw: string, now = new Date()): Query {
  // Redacted like the items, and because an embeddings API is sent part of it.
  const whole = redact(stripInjected(raw));
  const half = MAX_CHARACTERS / 2;
  const trimmed = whole.length > MAX_CHARACTERS ? `${whole.slice(0, half)}\n${whole.slice(-half)}` : whole;
  const all = sentencesOf(trimmed)
    .flatMap((sentence) => sentence.split(MANNER_START))
    .flatMap((sentence) => sentence.trim() || []);
  const long = all.filter((text) => !tellsManner(text)).length > SHORT_SENTENCES;
  const sentences: Sentence[] = [];
  const texts: string[] = [];
  for (const sentence of byPromise(all)) {
    if (texts.length >= MAX_WORDS) break;
    const tokens = tokensOf(sentence.text);
    sentences.push({ ...sentence, tokens });
    for (const token of tokens) for (const word of token.words) texts.push(word.text);
  }
  const { stopWords, english } = languageOf(texts, textOf(sentences));
  const weigh = (stops: ReadonlySet<string>) =>
    sentences.map(({ tokens }) => tokens.map((token, place) => weighToken(token, token.capital && place > 0, stops)));
  const weighed = weigh(stopWords);
  const vacuous = !weighed.some((tokens) => tokens.some((token) => token.words.some((weight) => weight > 0)));
  const subjectsOf = ({ tokens }: Sentence): Word[] =>
    tokens.flatMap(({ words, isName }) =>
      words.filter((word) => !stopWords.has(word.text) && (isName || !isRoutine(word))),
    );
  const naming = sentences.filter((sentence) => subjectsOf(sentence).length > 0);
  const request = requestAmong(sentences, naming, long);
  const isManner = (sentence: Sentence): boolean =>
    !request.includes(sentence) && tellsManner(sentence.text) && subjectsOf(sentence).length <= 3;
  const subjects = naming.filter((sentence) => !isManner(sentence)).flatMap(subjectsOf);

  const words: QueryWord[] = [];
  const terms = new Map<number, number>();
  const repeats = new Map<number, number>();
  const joined: number[] = [];
  const want = (term: number, weight: number): void => {
    if (weight > 0 && !terms.has(term) && terms.size < MAX_TERMS) terms.set(term, weight);
    repeats.set(term, (repeats.get(term) ?? 0) + 1);
  };
  (vacuous ? weigh(new Set()) : weighed).forEach((weights, sentence) => {
    const each = sentences[sentence] as Sentence;
    const emphasis = request.includes(each) ? 1 : isManner(each) ? MANNER_ASIDE : ASIDE;
    weights.forEach((weight, place) => {
      const token = each.tokens[place] as Sentence["tokens"][number];
      token.words.forEach((word, index) => {
        const value = emphasis * (weight.words[index] ?? 0);
        want(word.term, value);
        for (const term of word.loose) want(term, value / Math.sqrt(word.loose.length));
        const routine = !token.isName && isRoutine(word);
        if (words.length < MAX_WORDS)
          words.push({ ...word, stop: value === 0, routine, partOf: token.joined, sentence, emphasis });
      });
      token.joined.forEach((term, index) => {
        want(term, emphasis * (weight.joined[index] ?? 0));
        if (terms.has(term)) joined.push(term);
      });
    });
  });

  // The model reads the request first, and in a long prompt then what follows it.
  const rest = long ? all.slice(0, 200).filter((text) => !request.some((each) => each.text === text)) : [];
  const asked = textOf(
    sentences.some(({ asks }) => asks) ? sentences.filter(({ asks }) => asks) : sentences.slice(0, 2),
  );
  return {
    whole,
    text: [textOf(request), ...rest].join(" ").slice(0, TEXT_CHARACTERS),
    sentences: sentences.map(({ text }) => text),
    words,
    terms,
    repeats,
    joined,
    vacuous,
    specific: vacuous ? 0 : new Set(subjects.map(({ term }) => term)).size,
    asksPractice: /^\W*(?:how|what|which|where|when|who)\b/i.test(asked) && !POINTS_AT_PRESENT.test(asked),
    long,
    english,
    periods: periodsIn(asked.slice(0, TEXT_CHARACTERS), now),
    asksTime: asksTime(asked.slice(0, TEXT_CHARACTERS)),
  };
}
