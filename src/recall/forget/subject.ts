// Whether a text speaks of what someone wants forgotten. It must name all of it in one place: recall may settle for
// a near match, but hiding and erasing may not.
import { stemmer } from "stemmer";
import { CortexError } from "../../system/errors.js";
import { languageOf } from "../text/stop-words.js";
import { dictionaryWords, eachToken, isIdeographic, plainForm, type Token } from "../text/terms.js";

const MAX_CHARACTERS = 1000;
/** How much other text may stand between the words. */
const SPREAD = 100;
/** A longer "sentence" is a log or a trace, in which many names look like secrets. */
const MAX_TOLD = 240;
const SENTENCE = /(?:[^.!?。！？\n]|[.!?](?!\s)|\n(?!\s*\n))+/g;

/** People call one and the same secret by any of these. */
const LOGIN = /\b(?:log-?ins?|passwords?|credentials?|creds|contrase[nñ]as?|credenciales)\b|密码|账号|登录|凭据|凭证/gi;
const SECRET =
  /\b(?:secrets?|tokens?|(?:api|access|private|ssh|license)[ _-]?keys?|pass(?:phrase|code)s?|pin|claves?|secretos?)\b|密钥|令牌|口令/i;

export const namesSecret = (text: string): boolean => text.search(LOGIN) >= 0 || SECRET.test(text);

export interface Subject {
  /** For SQL's LIKE on lower-case text: whatever `find` accepts has them all. */
  patterns: string[];
  /** The sentence of `text` that names it. */
  find(text: string): string | undefined;
}

/** A word to look for: by its term, or as a pattern where it has no spaces around it or stands for several. */
interface Needle {
  text: string;
  term?: number;
  pattern?: RegExp;
}

const escaped = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

/** Any letter that may carry an accent, and all that SQL or JSON treat specially, becomes a wildcard. */
const likeOf = (text: string): string =>
  `%${plainForm(text)
    .replace(/[^a-z\d\p{sc=Han}]+/gu, "%")
    .replace(/[aeiounc]/g, "_")}%`;

function needlesOf(text: string): Needle[] {
  const tokens: Token[] = [];
  eachToken(text, (token) => tokens.push(token));
  const needles = tokens.flatMap(({ words, joined }): Needle[] => {
    const [first] = words;
    if (!first) return [];
    if (isIdeographic(first.text)) {
      const run = words.map((word) => word.text).join("");
      return dictionaryWords(run).map((word) => ({ text: word, pattern: new RegExp(word, "g") }));
    }
    return joined.length > 0 ? [{ text: first.text, term: joined.at(-1) }] : words;
  });
  const { stopWords } = languageOf(
    needles.map((needle) => needle.text),
    text,
  );
  const isStop = ({ text: word, pattern }: Needle): boolean =>
    stopWords.has(word) || (!!pattern && [...word].every((character) => stopWords.has(character)));
  // A few words are too few to tell their language by.
  return needles.filter((needle) => !isStop(needle) && !/^(?:el|la|los|las|de|del|mis?)$/.test(needle.text));
}

function holdsAll(sentence: string, needles: readonly Needle[], span: number): boolean {
  const places: [offset: number, needle: Needle][] = [];
  eachToken(sentence, ({ words, joined }, offset) => {
    for (const needle of needles)
      if (joined.includes(needle.term ?? 0) || words.some(({ term }) => term === needle.term))
        places.push([offset, needle]);
  });
  for (const needle of needles)
    for (const { index } of needle.pattern ? sentence.matchAll(needle.pattern) : []) places.push([index, needle]);
  const latest = new Map<Needle, number>();
  return places
    .sort(([a], [b]) => a - b)
    .some(
      ([offset, needle]) =>
        latest.set(needle, offset).size === needles.length && offset - Math.min(...latest.values()) <= span,
    );
}

/** Finds these very characters, apart from letter case and spacing, where they are not part of a longer word. */
export function literal(text: string): Subject {
  const body = escaped(text.trim()).replace(/\s+/g, "\\s+");
  const pattern = new RegExp(`(?<![a-z\\d](?=[a-z\\d]))${body}(?!(?<=[a-z\\d])[a-z\\d])`, "i");
  return {
    patterns: [likeOf(text.slice(0, 40))],
    find(other) {
      const match = pattern.exec(other);
      return match ? other.slice(Math.max(0, match.index - 40), match.index + match[0].length + SPREAD) : undefined;
    },
  };
}

/** With `loosely`, "login", "password" and the like stand for each other. */
export function subjectIn(typed: string, { loosely = false } = {}): Subject {
  const text = typed.trim();
  if (text.length > MAX_CHARACTERS)
    throw new CortexError("too_large", `name what to forget in at most ${MAX_CHARACTERS} characters`);
  const others = needlesOf(text.replace(LOGIN, " "));
  const anyLogin = loosely && others.length > 0 && text.search(LOGIN) >= 0;
  const words = anyLogin ? others : needlesOf(text);
  if (words.length === 0 || text.length < 2)
    throw new CortexError("validation", "name what to forget by a word that it holds");
  const needles = anyLogin ? [...words, { text: "", pattern: LOGIN }] : words;
  const exact = literal(text);
  return {
    // A stem's last letter may differ from the word's.
    patterns: words.slice(0, 8).map(({ text: word }) => likeOf(word.slice(0, Math.max(2, stemmer(word).length - 1)))),
    find: (other) =>
      other.match(SENTENCE)?.find((sentence) => holdsAll(sentence, needles, SPREAD + text.length)) ?? exact.find(other),
  };
}

/** The words of a sentence that look like a password or a key: letters mixed with digits. */
export function secretsIn(sentence: string): string[] {
  if (sentence.length > MAX_TOLD || !namesSecret(sentence)) return [];
  const words = sentence.replace(/\S*(?:\/\/|\w\/\w+\/|\w\.\w|\w\()\S*/g, " ").match(/[\w!#$%&*+^~-]{6,}/g) ?? [];
  const common = /^(?:sha|base|oauth|python|argon|pbkdf|utf|http|node|ed|rsa|aes|[hre]s)-?\d+[a-z]{0,2}$/i;
  return words.filter((word) => /[a-z]/i.test(word) && /\d/.test(word) && !common.test(word));
}
