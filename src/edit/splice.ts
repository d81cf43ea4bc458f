// From anchored edits to a file's new text. Nothing here touches the disk.
import { CortexError } from "../system/errors.js";
import { type Anchor, type Anchors, parseAnchor } from "./anchors.js";
import type { Document } from "./document.js";

export interface Edit {
  op: "replace" | "append" | "prepend";
  pos?: string;
  end?: string;
  lines: string | string[] | null;
}

/** Puts `lines` in place of the lines from index `from` up to, but without, `to`. */
export interface Splice {
  from: number;
  to: number;
  lines: string[];
}

/** How a refusal for a stale anchor starts. */
export const STALE_ANCHORS = "Stale anchors";
const CONTEXT_LINES = 2;
const MAX_SHOWN_LINES = 200;
const MAX_SHOWN_CHARS = 2000;
/** Between the same two lines, text appended to the upper one goes before text prepended to the lower one. */
const ORDER = ["append", "prepend", "replace"];

export const refusal = (reason: string): CortexError => new CortexError("validation", `${reason} Nothing was written.`);

export function newLines({ lines }: Edit): string[] {
  if (typeof lines === "string") return lines.replace(/\r?\n$/, "").split(/\r?\n/);
  return (lines ?? []).flatMap((line) => line.split(/\r?\n/));
}

/** Each span of line numbers with the lines around it, under their anchors. Lines in a span get `mark`. */
export function showSpans(anchors: Anchors, spans: readonly [number, number][], mark = ""): string {
  const rows: string[] = [];
  let shown = 0;
  for (const [first, last] of spans.toSorted(([a], [b]) => a - b)) {
    const start = Math.max(first - CONTEXT_LINES, shown + 1);
    if (shown > 0 && start > shown + 1) rows.push("…");
    for (let line = start; line <= Math.min(last + CONTEXT_LINES, anchors.lines.length); line++) {
      if (rows.length >= MAX_SHOWN_LINES) return `${rows.join("\n")}\n… read from line ${line} for the rest`;
      const row = anchors.show(line);
      const marked = spans.some(([from, to]) => from <= line && line <= to);
      rows.push(
        (marked ? mark : "") + (row.length > MAX_SHOWN_CHARS ? `${row.slice(0, MAX_SHOWN_CHARS)} …[cut]` : row),
      );
      shown = line;
    }
  }
  return rows.join("\n");
}

function anchorOf(text: string | undefined): Anchor | undefined {
  if (!text) return undefined;
  const anchor = parseAnchor(text);
  if (!anchor) throw refusal(`${JSON.stringify(text.slice(0, 40))} is not an anchor. Copy LINE#ID from a read.`);
  return anchor;
}

function staleRefusal(anchors: Anchors, stale: readonly [number, number][]): CortexError {
  const count = anchors.lines.length;
  const names = stale.map(([first, last]) => (first === last ? first : `${first}-${last}`)).join(", ");
  const spans = stale.map(([first, last]): [number, number] => [Math.min(first, count + 1), Math.min(last, count + 1)]);
  const intro = `${STALE_ANCHORS} at line ${names}: the file is not as you read it. Nothing was written.`;
  return new CortexError(
    "conflict",
    `${intro}\nIt now has ${count} lines, with these anchors to retry with:\n${showSpans(anchors, spans, ">>> ")}`,
  );
}

/** Checks every edit against the file as it is, and returns them in its order. Throws rather than guess. */
export function locate(edits: readonly Edit[], anchors: Anchors): Splice[] {
  const stale: [number, number][] = [];
  const splices = edits.map((edit) => {
    const { op } = edit;
    const [first, end] = [anchorOf(edit.pos), anchorOf(edit.end)];
    const last = end ?? first;
    const lines = newLines(edit);
    if (op === "replace" && !first) throw refusal('"replace" needs "pos".');
    if (op !== "replace" && end) throw refusal(`"${op}" takes no "end".`);
    if (op !== "replace" && lines.length === 0) throw refusal(`"${op}" needs "lines".`);
    for (const line of lines) {
      const pasted = line.includes("|") && parseAnchor(line.replace(/^>>> /, ""));
      if (pasted && anchors.holds(pasted)) throw refusal('"lines" must hold only the text, without "LINE#ID|".');
    }
    if (!first || !last) {
      const at = op === "append" ? anchors.lines.length : 0;
      return { from: at, to: at, lines, order: op === "append" ? ORDER.length : -1 };
    }
    if (last.line < first.line) throw refusal(`"end" (line ${last.line}) is before "pos" (line ${first.line}).`);
    if (!anchors.holdsRange(first, last)) stale.push([first.line, last.line]);
    const from = op === "append" ? first.line : first.line - 1;
    return { from, to: op === "replace" ? last.line : from, lines, order: ORDER.indexOf(op) };
  });
  if (stale.length > 0) throw staleRefusal(anchors, stale);

  splices.sort((a, b) => a.from - b.from || a.order - b.order);
  const clash = splices.find(({ from }, index) => from < (splices[index - 1]?.to ?? 0));
  if (clash) throw refusal(`Two edits overlap at line ${clash.from + 1}. Merge them into one.`);
  return splices;
}

/** Lines that no splice touches keep their bytes. A new line ends as the one that it replaces or follows. */
export function applySplices({ bom, lines, endings }: Document, splices: readonly Splice[]): string {
  const usual = endings[0] || "\n";
  const rows: [text: string, ending: string][] = [];
  let next = 0;
  const keepUpTo = (end: number): void => {
    for (; next < end; next++) rows.push([lines[next] ?? "", endings[next] || usual]);
  };
  for (const splice of splices) {
    keepUpTo(splice.from);
    const ending = endings[splice.to > splice.from ? splice.from : splice.from - 1] || usual;
    for (const line of splice.lines) rows.push([line, ending]);
    next = splice.to;
  }
  keepUpTo(lines.length);
  // A file without a final newline stays so, unless its last line is now empty: without a newline that line would
  // vanish.
  const last = rows.at(-1);
  if (last?.[0] && endings.at(-1) === "") last[1] = "";
  return bom + rows.map(([text, ending]) => text + ending).join("");
}
