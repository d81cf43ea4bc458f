/** How one language words an instruction. Each pattern is tried on a sentence whose quotations are blanked. */
export interface Language {
  /** A sentence without one of these words is not read: the other patterns are slow to compile, and a prompt waits. */
  cue: RegExp;
  /** Words before the instruction that add nothing, such as "ok, please". */
  filler: RegExp;
  /** Asks to keep what follows the match. */
  remember: RegExp;
  /** Asks the same, but beside a request for other work it is a hint about that work. */
  reminds: RegExp;
  /** A whole sentence that asks to keep the one before it. */
  rememberThat: RegExp;
  /** Says that the instruction holds in later sessions too. */
  fromNowOn: RegExp;
  /** After "from now on", tells what the program does or is to do, which is no instruction for later work. */
  describes: RegExp;
  /** Says that it holds in all of the user's projects. */
  everywhere: RegExp;
  /** An order with "always" or "never". */
  standing: RegExp;
  /** An order with "always" or "never" that may as well describe the program being asked for. */
  specifies: RegExp;
  /** Reads as an order or a preference, and not as a fact. */
  directs: RegExp;
  /** Limits it to the task at hand, or points to something unnamed. */
  passing: RegExp;
  /** Makes it a complaint, an idiom or small talk, unless the person says outright that it is to be kept. */
  doubtful: RegExp;
  /** Each finds a correction. `what` is the thing that is turned down, and `verb` what must not be done with it. */
  corrections: readonly RegExp[];
  /** The verbs of a correction that mean to change a file, and to run a program. */
  changes: RegExp;
  runs: RegExp;
  /** After a path or a command, words that leave the prohibition whole. */
  anywhere: RegExp;
}

/** A pattern that ignores letter case, written as a raw template so that word lists can be spliced in. */
export const pattern = (text: TemplateStringsArray, ...parts: string[]): RegExp =>
  new RegExp(String.raw(text, ...parts), "diu");

/** Any one of the words, which are separated by white space. `_` stands for a space inside one. */
export const anyOf = (words: string): string => `(?:${words.trim().split(/\s+/).join("|").replaceAll("_", " ")})`;
