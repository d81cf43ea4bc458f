import { stemmer } from "stemmer";

// Text becomes terms in the same way for items and for queries. A term is a 32-bit hash, so the index holds no
// readable text. Any change here changes what stored indexes mean, so raise `SEARCH_INDEX` in reindex.ts with it.

const IDEOGRAPHIC = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}ーｰﾞﾟ`;
const UNSPACED = String.raw`\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}`;
const LETTER = String.raw`(?:[A-Za-z0-9]|(?![\0-\x7f${IDEOGRAPHIC}${UNSPACED}])[\p{L}\p{N}\p{M}])`;
/** A run of a script without spaces, or a word with what is joined to it: `src/app.ts`, `E_FULL`, `don't`. */
const TOKEN = new RegExp(
  `[${IDEOGRAPHIC}]{1,256}|[${UNSPACED}]{1,256}|${LETTER}{1,256}(?:[_./:'’-]{1,2}${LETTER}{1,256}){0,32}`,
  "gu",
);
const STARTS_IDEOGRAPHIC = new RegExp(`^[${IDEOGRAPHIC}]`, "u");
const STARTS_UNSPACED = new RegExp(`^[${UNSPACED}]`, "u");
const CLITIC = /['’](?:s|t|d|m|re|ve|ll)$/i;
const JOINT = /[_./:'’-]+/;
const HUMP =
  /(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})|(?<=\p{L}{2})(?=\p{N}+$)|(?<=\p{N})(?=\p{Lu}\p{Ll})/u;
/** Accents, the vowel marks of Hebrew and Arabic, and Hindi's nukta. The other Indic marks are letters, and stay. */
const OPTIONAL_MARKS = /[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0670\u093c]|\u0640/g;
/** A short word that differs from others by its accents alone, as the syllables of Vietnamese do. */
const SHORT_LATIN = /^[a-z]{1,6}$/;
const PLAIN_LETTERS: Record<string, string> = {
  ß: "ss",
  ı: "i",
  ς: "σ",
  đ: "d",
  ł: "l",
  ø: "o",
  æ: "ae",
  œ: "oe",
  ة: "ه",
  ى: "ي",
};
const SPECIAL_LETTERS = new RegExp(`[${Object.keys(PLAIN_LETTERS).join("")}]`, "g");
const AFFIXED_IN_FRONT = new RegExp(String.raw`^[\p{sc=Arabic}\p{sc=Hebrew}${UNSPACED}]`, "u");
const ARABIC_ARTICLE = /^(?:[وفبك]?ال|لل)(?=..)/;
const PREFIX_LENGTH = 4;
const MAX_CACHED_TOKENS = 30_000;

/** A unit of meaning: a word, a part of an identifier, or a character of a script without spaces. */
export interface Word {
  /** Without case and accents. */
  text: string;
  /** Matches the word in any inflection. */
  term: number;
  /** Match words that only resemble it, or the word with just these accents. */
  loose: number[];
}

export interface Token {
  words: Word[];
  /** Match several of the words in a row, such as a whole identifier. */
  joined: number[];
}

export const isIdeographic = (text: string): boolean => STARTS_IDEOGRAPHIC.test(text);

/** FNV-1a, never 0. */
export function hash(text: string): number {
  let value = 0x811c9dc5;
  for (let index = 0; index < text.length; index++) value = Math.imul(value ^ text.charCodeAt(index), 0x01000193);
  return value | 0 || 1;
}

export function plainForm(text: string): string {
  if (!/\P{ASCII}/u.test(text)) return text.toLowerCase();
  const bare = text.normalize("NFKD").toLowerCase().replace(OPTIONAL_MARKS, "").normalize("NFC");
  return bare.replace(SPECIAL_LETTERS, (letter) => PLAIN_LETTERS[letter] as string);
}

/** Every run of `length` characters. */
export function grams(text: string, length: number): string[] {
  return Array.from({ length: text.length - length + 1 }, (_, start) => text.slice(start, start + length));
}

/** Stands in for a stemmer in every language: most inflect at the end, and a few at both ends. */
function looseForms(text: string): string[] {
  if (/\d/.test(text)) return [];
  if (AFFIXED_IN_FRONT.test(text)) return grams(text.replace(ARABIC_ARTICLE, ""), 3);
  return text.length >= PREFIX_LENGTH ? [text.slice(0, PREFIX_LENGTH)] : [];
}

function wordOf(raw: string): Word {
  const text = plainForm(raw);
  const stem = /^[a-z]+$/.test(text) ? stemmer(text) : text.replace(ARABIC_ARTICLE, "");
  const loose = looseForms(text).map((form) => hash(`${form}*`));
  if (/\P{ASCII}/u.test(raw) && SHORT_LATIN.test(text)) loose.push(hash(`${raw.toLowerCase().normalize()}=`));
  return { text, term: hash(stem), loose };
}

function spacedToken(raw: string): Token {
  const pieces = raw.replace(CLITIC, "").split(JOINT);
  const parts = pieces.map((piece) => piece.split(HUMP));
  const words = parts.flat().map(wordOf);
  const wholes = pieces.filter((_, index) => (parts[index] as string[]).length > 1);
  // An apostrophe attaches an article or a case ending, which makes no identifier.
  if (pieces.length > 1 && /[_./:-]/.test(raw)) wholes.push(pieces.join(""));
  return { words, joined: wholes.map((whole) => wordOf(whole).term) };
}

/** Characters and their pairs need no dictionary, and find a word however the text around it would be divided. */
function ideographicToken(raw: string): Token {
  const characters = [...plainForm(raw)];
  const pairs = characters.slice(1).map((second, index) => characters[index] + second);
  return { words: characters.map((text) => ({ text, term: hash(text), loose: [] })), joined: pairs.map(hash) };
}

let segmenter: Intl.Segmenter | undefined;

/** The words of a run without spaces, by ICU's dictionaries. It chooses one by the script, whatever the locale. */
export function dictionaryWords(run: string): string[] {
  segmenter ??= new Intl.Segmenter("und", { granularity: "word" });
  return Array.from(segmenter.segment(run), ({ segment }) => segment);
}

function analyse(raw: string): Token {
  if (isIdeographic(raw)) return ideographicToken(raw);
  if (!STARTS_UNSPACED.test(raw)) return spacedToken(raw);
  return { words: dictionaryWords(raw).map(wordOf), joined: [] };
}

const SENTENCE_END = /[.!?؟।]["')\]]?\s+|[。！？]|\n\s*/g;

/** Where each sentence or line of `text` ends. The last is the end of the text. */
export function sentenceEnds(text: string): number[] {
  const ends = Array.from(text.matchAll(SENTENCE_END), (match) => match.index + match[0].length);
  return ends.at(-1) === text.length ? ends : [...ends, text.length];
}

/** The sentences and lines of `text`, each with the space that follows it. */
export const sentencesOf = (text: string): string[] =>
  sentenceEnds(text).map((end, index, ends) => text.slice(ends[index - 1] ?? 0, end));

const cache = new Map<string, Token>();

/** Visits each token with its offset in `text`. */
export function eachToken(text: string, visit: (token: Token, offset: number) => void): void {
  for (const { 0: raw, index } of text.matchAll(TOKEN)) {
    let token = cache.get(raw);
    if (!token) {
      token = analyse(raw);
      if (cache.size >= MAX_CACHED_TOKENS) cache.clear();
      // A longer match is a slice that would keep the whole text alive, and seldom comes again.
      if (raw.length < 13) cache.set(raw, token);
    }
    visit(token, index);
  }
}

/** Visits every term of `text`, and returns its length in words. */
export function eachTerm(text: string, visit: (term: number) => void): number {
  let length = 0;
  eachToken(text, ({ words, joined }) => {
    length += words.length;
    for (const word of words) {
      visit(word.term);
      for (const term of word.loose) visit(term);
    }
    for (const term of joined) visit(term);
  });
  return length;
}
