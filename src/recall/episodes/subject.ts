import { isEveryday, languageOf } from "../text/stop-words.js";
import { eachTerm, eachToken, type Word } from "../text/terms.js";

/** The words of coding routine. "Commit this" and "try the second approach" hold nothing else. */
const ROUTINE = `accomplish amend apply approach approve branch broken bug build ci clean cleanup code comment commit compile
  conflict correctly diff doc documentation error everything excellent explain fail failure file format function git
  implement implementation instruction lgtm lint linter master merge message nope note option perfect pr proceed pull
  push rebase redo remaining request rerun resolve result resume retry revert review second ship simpler simplify
  solution stage status success successfully suggestion suite summarize summary task test third thx typecheck undo
  update verify version warning welcome yep ll ve re`;

/** A long text says what it is about at its start. */
const MAX_CHARACTERS = 4000;

let routine: Set<number> | undefined;

/** The index terms of the words by which `text` names a subject of its own. */
export function subjectOf(text: string): Set<number> {
  if (!routine) {
    const terms = new Set<number>();
    eachTerm(ROUTINE, (term) => terms.add(term));
    routine = terms;
  }
  const start = text.slice(0, MAX_CHARACTERS);
  const words: Word[] = [];
  eachToken(start, (token) => words.push(...token.words));
  const { stopWords } = languageOf(
    words.map((word) => word.text),
    start,
  );
  const names = ({ text, term }: Word): boolean =>
    !stopWords.has(text) && !isEveryday(term) && !routine?.has(term) && !/^(?:[a-z]|\d\d?)$/.test(text);
  return new Set(words.filter(names).map((word) => word.term));
}

export const sharedBy = (some: ReadonlySet<number>, others: ReadonlySet<number>): number =>
  [...some].filter((term) => others.has(term)).length;
