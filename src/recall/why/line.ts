// Which edit wrote a line. An edit keeps a fingerprint of each line that it added, and equal lines are common, so a
// fingerprint alone is believed only for a line that could hardly have been written twice.
import { lineFingerprint } from "../../text/fingerprint.js";
import type { Edit } from "./names.js";

/** How many lines on each side can vouch for a line. */
const REACH = 3;
const DISTINCTIVE_CHARACTERS = 24;
const IMPORT = /^\s*(?:import|from|use|using|require|package|#include)\b/;

/** A file's lines that have a fingerprint, in order. */
export type Prints = { print: string; number: number; text: string }[];

export function printsOf(lines: readonly string[]): Prints {
  return lines.flatMap((text, index) => {
    const print = lineFingerprint(text);
    return print ? [{ print, number: index + 1, text }] : [];
  });
}

/** How many lines next to the one at `index` the edit added next to it too, without a gap. -1 if it did not add it. */
function support({ added }: Edit, file: Prints, index: number): number {
  const run = (at: number, step: number): number => {
    let length = 0;
    const agrees = (distance: number): boolean =>
      added[at + distance] !== undefined && added[at + distance] === file[index + distance]?.print;
    while (length < REACH && agrees(step * (length + 1))) length++;
    return length;
  };
  return Math.max(-1, ...added.flatMap((print, at) => (print === file[index]?.print ? run(at, 1) + run(at, -1) : [])));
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
  const isDistinctive = twins.length === 0 && size >= DISTINCTIVE_CHARACTERS && !IMPORT.test(text);

  function fits(edit: Edit): boolean {
    const neighbours = support(edit, file, index);
    if (neighbours < 0) return false;
    const rivals = twins.filter((twin) => support(edit, file, twin) >= neighbours).length;
    if (rivals >= edit.added.filter((each) => each === print).length) return false;
    if (!isOfThisFile(edit)) return (neighbours >= 2 || isDistinctive) && !isStillIn(edit.path);
    return neighbours >= 1 || (twins.length === 0 && (size >= DISTINCTIVE_CHARACTERS / 2 || edit.added.length === 1));
  }

  let author: Edit | undefined;
  // The edit that last took the line out. If its session puts the line back, the line was only moved.
  let removal: Edit | undefined;
  const movedBy = (edit: Edit): boolean => removal?.row.session_id === edit.row.session_id;
  for (const edit of edits) {
    const isOurs = isOfThisFile(edit) || edit.path === author?.path;
    if (edit.removed.includes(print) && twins.length === 0 && (isOurs || isDistinctive)) {
      // The new place is often written first, and the old one cleared afterwards.
      const clearsOldPlace =
        !isOfThisFile(edit) &&
        edits.some((other) => other.row.session_id === edit.row.session_id && isOfThisFile(other) && fits(other));
      if (!clearsOldPlace) removal = edit;
      else if (author?.row.session_id === edit.row.session_id && isOfThisFile(author)) author = undefined;
      if (clearsOldPlace && !author) removal = edit;
    }
    if (!fits(edit)) continue;
    const isNew = removal ? !movedBy(edit) : !author;
    if (isNew) author = edit.op === "write" && isOlderThan(edit) ? undefined : edit;
    removal = undefined;
  }
  // A line that was taken out of this file and is here again was put back by someone else.
  return removal && isOfThisFile(removal) ? undefined : author;
}
