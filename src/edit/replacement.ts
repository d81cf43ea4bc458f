// Says a change of a file in the words of a host's own edit tool: one piece of text, and what takes its place.

export interface Replacement {
  /** Stands exactly once in the file. Empty for a file that has no text yet. */
  oldString: string;
  newString: string;
}

const linesOf = (text: string): string[] => text.split(/(?<=\n)/);

/** How many whole lines two texts have in common at their start, and then at their end. */
export function commonLines(before: string, after: string): { head: number; tail: number; lines: number } {
  const [old, fresh] = [linesOf(before), linesOf(after)];
  const most = Math.min(old.length, fresh.length);
  let [head, tail] = [0, 0];
  while (head < most && old[head] === fresh[head]) head++;
  while (head + tail < most && old.at(-1 - tail) === fresh.at(-1 - tail)) tail++;
  return { head, tail, lines: fresh.length };
}

/** `undefined` where line endings are mixed, because a host would convert those of the piece and then not find it. */
export function replacementOf(beforeWithBom: string, afterWithBom: string): Replacement | undefined {
  const [before = "", after = ""] = [beforeWithBom, afterWithBom].map((text) => text.replace(/^\uFEFF/, ""));
  const [old, fresh] = [linesOf(before), linesOf(after)];
  const { head, tail } = commonLines(before, after);
  for (let margin = 0; ; margin = margin * 2 + 1) {
    const piece = (lines: string[]): string =>
      lines.slice(Math.max(head - margin, 0), lines.length - Math.max(tail - margin, 0)).join("");
    const [oldString, newString] = [piece(old), piece(fresh)];
    const unique = oldString.trim() !== "" && before.indexOf(oldString) === before.lastIndexOf(oldString);
    if (!unique && oldString !== before) continue;
    const mixed = before.includes("\r\n") && /(?<!\r)\n/.test(`${oldString} ${newString}`);
    return mixed ? undefined : { oldString, newString };
  }
}
