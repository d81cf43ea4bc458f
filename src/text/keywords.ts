import { stripInjected } from "./frame.js";
import { withoutCode } from "./markdown.js";

/** Characters that make a keyword part of a longer word. Chinese, Japanese, Korean and Thai may touch a keyword. */
const LETTER = String.raw`\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\p{N}_`;

/**
 * Matches any of `words` as a whole word that is no part of a file name, path, flag or call, and any of `unspaced`,
 * from languages written without spaces or with endings attached, anywhere. Both are regular expressions.
 */
export function keywords(words: readonly string[], unspaced: readonly string[] = []): RegExp {
  const whole = String.raw`(?<![${LETTER}./\\@$#=-])(?:${words.join("|")})(?![${LETTER}/\\(=-]|[.:][${LETTER}])`;
  return new RegExp([whole, ...unspaced].join("|"), "iu");
}

/** What the user says in a prompt, as opposed to what they quote. */
export const proseOf = (prompt: string): string => withoutCode(stripInjected(prompt));

const QUOTATION =
  /^[ \t]*>.*|"[^"\n]{0,500}"|“[^”\n]{0,500}”|«[^»\n]{0,500}»|「[^」\n]{0,500}」|(?<![\p{L}\p{N}])['‘][^\n]{0,500}?['’](?![\p{L}\p{N}])/gmu;

/** `prose` without quoted lines and phrases. Quotation marks around the whole of it are a command line's, and only they go. */
export function withoutQuotations(prose: string): string {
  const inner = /^"(.*)"$/s.exec(prose.trim())?.[1];
  const wrapped = inner !== undefined && !/(?<!\\)"/.test(inner);
  return (wrapped ? inner.replaceAll('\\"', '"') : prose).replace(QUOTATION, " … ");
}
