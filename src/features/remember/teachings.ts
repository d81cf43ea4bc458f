// What a prompt teaches: things to remember, and corrections. It prefers missing one to inventing one.
import { ownSentences, type Sentence, withoutQuotations } from "../../text/own-words.js";
import { chinese } from "./chinese.js";
import { english } from "./english.js";
import type { Language } from "./language.js";
import { isSourceFile, type RuleTarget, rulesOf } from "./rule-of.js";
import { spanish } from "./spanish.js";

export interface Statement {
  /** The user's words, without "remember that". */
  text: string;
  /** A `preference` applies to every task; a `fact` is recalled when it is relevant. */
  type: "preference" | "fact";
  /** Said of all the user's projects. */
  everywhere: boolean;
}

export interface Correction {
  text: string;
  /** Equal for corrections that turn down the same thing. */
  subject: string;
  rules: RuleTarget[];
}

const LANGUAGES = [english, spanish, chinese];
const MAX_SENTENCE_CHARS = 500;
const MAX_PER_PROMPT = 8;
const EMPTY_WORDS = /^(?:the|an?|any|please|again|here|it|that|this|them|el|la|los|las|una?|eso|esto|了|的)$/;
const words = new Intl.Segmenter("zh", { granularity: "word" });

const wordsOf = (text: string): string[] =>
  [...words.segment(text.toLowerCase())].flatMap(({ segment, isWordLike }) =>
    isWordLike && !EMPTY_WORDS.test(segment) ? segment : [],
  );

const matchIn = (text: string, pattern: RegExp): RegExpExecArray | null => pattern.exec(withoutQuotations(text));

/** The order itself, without "from now on" or "in all my projects". */
function orderIn(text: string, { everywhere, fromNowOn, filler }: Language): string {
  const order = text.replace(everywhere, "").replace(/^[\s,:，：]+/, "");
  const onward = matchIn(order, fromNowOn)?.indices?.groups?.start?.[1] ?? 0;
  return order
    .slice(onward)
    .replace(/^[\s,:，：]+|^都/, "")
    .replace(filler, "");
}

/** `alone` says that the prompt asks for no other work, of which the sentence could be a requirement. */
function statementIn(
  { text: whole, besidePaste }: Sentence,
  language: Language,
  alone: boolean,
): Statement | undefined {
  const said = whole.replace(language.filler, "");
  const place = matchIn(said, language.everywhere);
  const opening = place?.index === 0 ? said.slice(place[0].length).replace(/^[\s,:，：]+/, "") : said;
  const asked = matchIn(opening, language.remember) ?? (alone ? matchIn(opening, language.reminds) : null);
  const onward = matchIn(opening, language.fromNowOn);
  const start = asked ? asked.index + asked[0].length : (onward?.indices?.groups?.start?.[0] ?? 0);
  // "Remember not to…" reads as an order only with its first word.
  const text = start > 0 && !opening.startsWith("not to ", start) ? opening.slice(start) : said;
  const order = orderIn(text, language);
  if ([asked?.index === 0 ? opening : text, order].some((part) => matchIn(part, language.passing))) return undefined;
  if (!asked && matchIn(order, language.doubtful)) return undefined;
  if (!asked && onward && matchIn(order, language.describes)) return undefined;
  // After a colon, the part that matters is in text that was not read.
  if (wordsOf(order).length < 2 || /[:：]$/.test(text)) return undefined;

  const directs = matchIn(order, language.directs) !== null;
  const standing = matchIn(order, language.standing) && (alone || !matchIn(order, language.specifies));
  // "Update the licence in all my repos" is a task, so only at the start do those words make an instruction.
  const forAll = place?.index === 0 && directs;
  if (!asked && !onward && !forAll && (besidePaste || !standing)) return undefined;
  return { text, type: asked && !directs && !onward && !place ? "fact" : "preference", everywhere: place !== null };
}

function correctionIn(sentence: Sentence, language: Language, alone: boolean): Correction | undefined {
  const { text: whole, besidePaste } = sentence;
  const text = whole.replace(language.filler, "");
  const asked = matchIn(text, language.remember);
  if (matchIn(text, language.passing) || (!asked && (besidePaste || matchIn(text, language.doubtful))))
    return undefined;
  const order = orderIn(asked ? text.slice(asked.index + asked[0].length) : text, language);
  for (const pattern of language.corrections) {
    const found = matchIn(order, pattern);
    const groups = found?.indices?.groups;
    if (!groups?.what) continue;
    const [verb, what] = [groups.verb ? order.slice(...groups.verb) : "", order.slice(...groups.what)];
    // What follows a comma may be an exception: "never run npm, unless…".
    const excepted = /\b(?:unless|except|salvo|excepto|a menos)\b|除非|除了/i.test(order);
    // "Fix the header, but don't touch api.ts" bounds one task.
    const bounds = (!alone || (found?.index ?? 0) > 0) && !statementIn(sentence, language, true);
    const rules = (excepted ? [] : rulesOf(verb, what, language)).filter((rule) => !(bounds && isSourceFile(rule)));
    const subject = rules[0] ? Object.values(rules[0]).join().replace(/\/$/, "") : wordsOf(what).join(" ");
    if (subject) return { text, subject, rules };
  }
  return undefined;
}

function inAnyLanguage<T>({ text }: Sentence, find: (language: Language) => T | undefined): T[] {
  for (const language of LANGUAGES) {
    const found = language.cue.test(text) ? find(language) : undefined;
    if (found) return [found];
  }
  return [];
}

const isReadable = ({ text, question }: Sentence): boolean => !question && text.length <= MAX_SENTENCE_CHARS;

export function statementsIn(prompt: string): Statement[] {
  const sentences = ownSentences(prompt);
  const read = (sentence: Sentence, alone: boolean): Statement[] =>
    isReadable(sentence) ? inAnyLanguage(sentence, (language) => statementIn(sentence, language, alone)) : [];
  const alone = sentences.every((sentence) => read(sentence, true).length > 0);
  const statements = sentences.flatMap((sentence, index) => {
    const before = sentences[index - 1];
    const pointsBack = LANGUAGES.some(({ filler, rememberThat }) =>
      rememberThat.test(sentence.text.replace(filler, "")),
    );
    if (!pointsBack) return read(sentence, alone);
    if (!before || before.besidePaste || read(before, alone).length > 0) return [];
    return read(
      { ...before, text: `${/\p{sc=Han}/u.test(before.text) ? "记住：" : "Remember: "}${before.text}` },
      alone,
    );
  });
  return statements.slice(0, MAX_PER_PROMPT);
}

export function correctionsIn(prompt: string): Correction[] {
  const sentences = ownSentences(prompt);
  return sentences
    .filter(isReadable)
    .flatMap((sentence) =>
      inAnyLanguage(sentence, (language) => correctionIn(sentence, language, sentences.length === 1)),
    )
    .slice(0, MAX_PER_PROMPT);
}
