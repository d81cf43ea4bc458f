// The little of Markdown that makes an agent's reply readable. What it does not know stays as it was written.

export interface Piece {
  style: "plain" | "block" | "code" | "strong";
  text: string;
  /** Where `text` begins in the whole. */
  start: number;
}

const MARKS: [Piece["style"], RegExp][] = [
  // A folded reply may end inside a block.
  ["block", /^[ \t]*```[\w+-]*\n([\s\S]*?)(?:\n[ \t]*```$\n?|(?![\s\S]))/],
  ["code", /(?<!`)`([^`\n]+)`(?!`)/],
  ["strong", /^#{1,6} ([^\n]+)/],
  ["strong", /(?<![\w*])\*\*(?! )([^*\n]+)(?<! )\*\*(?!\w)/],
];
const ANY_MARK = new RegExp(MARKS.map(([, { source }]) => source).join("|"), "dgm");

export function piecesOf(text: string): Piece[] {
  const pieces: Piece[] = [];
  let end = 0;
  const add = (style: Piece["style"], start: number, stop: number): void =>
    void (stop > start && pieces.push({ style, text: text.slice(start, stop), start }));
  for (const match of text.matchAll(ANY_MARK)) {
    const group = match.findLastIndex((each) => each !== undefined);
    add("plain", end, match.index);
    const [start, stop] = match.indices?.[group] ?? [0, 0];
    add(MARKS[group - 1]?.[0] ?? "plain", start, stop);
    end = match.index + match[0].length;
  }
  add("plain", end, text.length);
  return pieces;
}
