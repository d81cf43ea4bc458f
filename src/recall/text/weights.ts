import { dictionaryWords, isIdeographic, type Token } from "./terms.js";

// What the parts of a query weigh before the scope's own counts come in. A small scope has too few items to show
// which words are rare, but their form does in any language: long words, numbers, names and identifiers are.

const NUMBER = 1.5;
/** A capital letter inside a sentence. */
const NAME = 1.4;
/** A whole identifier or path, beside its parts. */
const IDENTIFIER = 2;
/** Two characters in a row, and two of which one belongs to a stop word. */
const PAIR = 0.5;
const STOP_PAIR = 0.1;

/** One number for each of a token's `words`, 0 for a stop word, and one for each of its `joined` terms. */
export interface TokenWeights {
  words: number[];
  joined: number[];
}

/** The dictionary only says which characters belong together, so a wrong division still finds the word. */
function weighCharacters(token: Token, stopWords: ReadonlySet<string>): TokenWeights {
  const words = dictionaryWords(token.words.map(({ text }) => text).join("")).flatMap((word) => {
    const characters = [...word];
    const stop = stopWords.has(word) || characters.every((character) => stopWords.has(character));
    return characters.map(() => (stop ? 0 : 1 / Math.sqrt(characters.length)));
  });
  return { words, joined: token.joined.map((_, index) => (words[index] && words[index + 1] ? PAIR : STOP_PAIR)) };
}

export function weighToken(token: Token, isName: boolean, stopWords: ReadonlySet<string>): TokenWeights {
  if (isIdeographic(token.words[0]?.text ?? "")) return weighCharacters(token, stopWords);
  const words = token.words.map(({ text }) => {
    if (stopWords.has(text)) return 0;
    return (isName ? NAME : 1) * (/\d/.test(text) ? NUMBER : Math.sqrt(Math.min(text.length, 12) / 6));
  });
  return { words, joined: token.joined.map(() => IDENTIFIER) };
}
