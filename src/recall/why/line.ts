// Which edit wrote a line. An edit keeps a fingerprint of each line that it added, and equal lines are common, so a
// fingerprint alone is believed only for a line that could hardly have been written twice.
import { lineFingerprint } from "../../text/fingerprint.js";
import type { Edit } from "./names.js";

/** How many lines on each side can vouch for a line. */
const REACH = 3;
/** The longer a line is, without its spaces, the less likely it is to have been written twice. */
const CHARACTERS = { trivial: 12, common: 24, unique: 50 };
const IMPORT = /^\s*(?:import|from|use|using|require|package|#include)\b/;

/** A file's lines that have a fingerprint, in order. */
export type Prints = { print: string; number: number; text: string }[];

export function printsOf(lines: readonly string[]): Prints {
  return lines.flatMap((text, index) => {
    const print = lineFingerprint(text);
    return print ? [{ print, number: index + 1, text }] : [];
  });
}

/** How many neighbours of the line at `index` stand beside it in `prints` too, without a gap. -1 if it is not there. */
function support(prints: readonly string[], file: Prints, index: number): number {
  const run = (at: number, step: number): number => {
    let length = 0;
    const agrees = (distance: number): boolean =>
      prints[at + distance] !== undefined && prints[at + distance] === file[index + distance]?.print;
    while (length < REACH && agrees(step * (length + 1))) length++;
    return length;
  };
  return Math.max(-1, ...prints.flatMap((print, at) => (print === file[index]?.print ? run(at, 1) + run(at, -1) : [])));
}

export interface LineEvidence {
  file: Prints;
  /** The line's place in `file`. */
  index: number;
  /** Every edit that added or removed an equal line, in any file, oldest first. */
  edits: readonly Edit[];
  isOfThisFile(edit: Edit): boolean;
  /** Whether the other file at `path` has an equal line today. Then this one is a copy, which anyone may have made. */
  isStillIn(path: string): boolean;
  /** Whether git had the line before this edit was made. */
  isOlderThan(edit: Edit): boolean;
}

/** The edit that first wrote the line. Later ones that moved it, or wrote the whole file again, do not count. */
export function authorOf({ file, index, edits, isOfThisFile, isStillIn, isOlderThan }: LineEvidence): Edit | undefined {
  const { print, text } = file[index] as Prints[number];
  const twins = file.flatMap((line, at) => (line.print === print && at !== index ? [at] : []));
  const size = text.replace(/\s/g, "").length;
  /** How many neighbours must have come along, to believe that an equal line of another file was this one. */
  const escort =
    twins.length > 0 || IMPORT.test(text) || size < CHARACTERS.common ? 2 : size < CHARACTERS.unique ? 1 : 0;

  function fits(edit: Edit): boolean {
    const neighbours = support(edit.added, file, index);
    if (neighbours < 0) return false;
    const rivals = twins.filter((twin) => support(edit.added, file, twin) >= neighbours).length;
    if (rivals >= edit.added.filter((each) => each === print).length) return false;
    if (!isOfThisFile(edit)) return neighbours >= escort && !isStillIn(edit.path);
    return neighbours >= 1 || (twins.length === 0 && (size >= CHARACTERS.trivial || edit.added.length === 1));
  }

  const takesOut = (edit: Edit): boolean =>
    support(edit.removed, file, index) >= (isOfThisFile(edit) && twins.length === 0 ? 0 : escort);

  /** Goes back from the last edit before `end` that put the line where it is, to the one that first wrote it. */
  function originBefore(end: number): Edit | undefined {
    const fitting = edits.slice(0, end).filter(fits);
    const at = edits.indexOf(fitting.findLast(isOfThisFile) ?? (fitting.at(-1) as Edit));
    const edit = edits[at];
    if (!edit) return undefined;
    // A move is a removal and an addition in one session, in either order.
    const removal = edits.findIndex((other) => other.row.session_id === edit.row.session_id && takesOut(other));
    if (
      removal >= 0 &&
      (removal <= at || edits[removal]?.path !== edit.path || removal === at + 1) &&
      isOfThisFile(edit)
    )
      return originBefore(Math.min(at, removal));
    if (edit.op !== "write") return edit;
    const earlier = originBefore(at);
    if (earlier && !edits.slice(edits.indexOf(earlier) + 1, at).some((other) => isOfThisFile(other) && takesOut(other)))
      return earlier;
    return isOlderThan(edit) ? undefined : edit;
  }
  return originBefore(edits.length);
}
