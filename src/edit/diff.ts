import { structuredPatch } from "diff";

export interface FileDiff {
  /** A unified diff. */
  diff: string;
  additions: number;
  deletions: number;
}

/**
 * The most changed lines to look for, since the time grows with their square. Past it, the diff replaces the whole
 * file.
 */
const MAX_EDIT_LENGTH = 1000;

const linesOf = (text: string): string[] => (text === "" ? [] : text.replace(/\n$/, "").split("\n"));

export function diffOf(path: string, before: string, after: string): FileDiff {
  const patch = structuredPatch(path, path, before, after, "", "", { context: 2, maxEditLength: MAX_EDIT_LENGTH });
  const hunks = patch?.hunks ?? [wholeFile(linesOf(before), linesOf(after))];
  const range = (start: number, count: number): string => `${count === 0 ? start - 1 : start},${count}`;
  const rows = hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
    `@@ -${range(oldStart, oldLines)} +${range(newStart, newLines)} @@`,
    ...lines,
  ]);
  const count = (sign: string): number => rows.filter((row) => row.startsWith(sign)).length;
  return { diff: [`--- ${path}`, `+++ ${path}`, ...rows, ""].join("\n"), additions: count("+"), deletions: count("-") };
}

function wholeFile(before: string[], after: string[]) {
  const lines = [...before.map((line) => `-${line}`), ...after.map((line) => `+${line}`)];
  return { oldStart: 1, oldLines: before.length, newStart: 1, newLines: after.length, lines };
}

const MAX_SHOWN_CHARS = 4000;

/** The hunks for a model: whole lines, within a budget. */
export function briefDiff({ diff }: FileDiff): string {
  const hunks = diff.slice(diff.indexOf("\n@@") + 1).trimEnd();
  if (hunks.length <= MAX_SHOWN_CHARS) return hunks;
  return `${hunks.slice(0, hunks.lastIndexOf("\n", MAX_SHOWN_CHARS))}\n… the rest of the diff is left out`;
}
