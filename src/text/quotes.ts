// Whether one text quotes another, however it was cut, spaced, escaped or capitalised.

/** This many words in a row are no coincidence. */
const RUN = 8;
/** Nor is a whole sentence of this length. */
const MIN_SENTENCE_CHARS = 16;
/** Runs begin this many words apart, which keeps them few. A quote a little longer than one still holds one. */
const STRIDE = 4;
const BREAK = String.raw`\s\p{sc=Han}"'\x60\\=:,;()[\]{}<>|。，！？：；`;
const WORD = new RegExp(String.raw`\p{sc=Han}|[^${BREAK}.!?*#…\-](?:[^${BREAK}]{0,200}[^${BREAK}.!?*…])?`, "gu");
const SENTENCE_END = /[.!?]\s|[\n。！？]/;
const UUID = /^[0-9a-f]{8}-[0-9a-f-]{27}$/;
/** Fields of stored JSON that hold names and ids, or what many sessions have in common. */
const NOT_PROSE =
  /^(?:kind|type|origin|host|owner|task|continues|supersedes|evidence|citations|basis|result|branch|commit|files|tests|\w+_source)$/;

const wordsOf = (text: string): string[] => text.toLowerCase().match(WORD) ?? [];

/** Letters mixed with digits, as in a key or a customer's number. A path or a UUID is none. */
const isCode = (word: string): boolean =>
  word.length >= 8 && /\d/.test(word) && /[a-z]/.test(word) && !/[./]/.test(word) && !UUID.test(word);

export const holdsCode = (text: string): boolean => wordsOf(text).some(isCode);

/** The texts in a stored state that someone wrote. */
export function proseIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return Object.entries(value ?? {}).flatMap(([name, inner]) => (NOT_PROSE.test(name) ? [] : proseIn(inner)));
}

export class Quotes {
  /** The runs of words to look for, by their first word and then their length. */
  private readonly runs = new Map<string, Map<number, Set<string>>>();

  get isEmpty(): boolean {
    return this.runs.size === 0;
  }

  add(text: string): void {
    this.addCodes(text);
    for (const sentence of text.split(SENTENCE_END)) {
      const words = wordsOf(sentence);
      if (words.length < RUN && words.join(" ").length >= MIN_SENTENCE_CHARS) this.addRun(words);
      for (let at = 0; at + RUN <= words.length; at += STRIDE) this.addRun(words.slice(at, at + RUN));
    }
  }

  /** For a text of which the rest is anybody's, such as a command. */
  addCodes(text: string): void {
    for (const word of wordsOf(text)) if (isCode(word)) this.addRun([word]);
  }

  /** Whether `text` holds a sentence, a run of words or a code of one that was added. */
  areIn(text: string): boolean {
    const words = wordsOf(text);
    return words.some((word, at) => {
      for (const [length, runs] of this.runs.get(word) ?? [])
        if (runs.has(words.slice(at, at + length).join(" "))) return true;
      return false;
    });
  }

  private addRun(words: string[]): void {
    const lengths = this.runs.get(words[0] as string) ?? new Map<number, Set<string>>();
    lengths.set(words.length, (lengths.get(words.length) ?? new Set<string>()).add(words.join(" ")));
    this.runs.set(words[0] as string, lengths);
  }
}
