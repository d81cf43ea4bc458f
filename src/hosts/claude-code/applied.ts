import type { FileChange } from "../../pipeline/events.js";
import { enclosingSymbols } from "../../text/symbols.js";
import { fieldsOf, listOf, numberOf, stringOf } from "../payloads/tool-input.js";

/** What the result of an edit or a write adds to its arguments: the whole lines that changed, and what holds them. */
export function appliedBy(response: unknown): Pick<FileChange, "applied" | "within"> {
  const { structuredPatch, originalFile } = fieldsOf(response);
  const hunks = listOf(structuredPatch);
  if (hunks.length === 0) return {};
  // The patch has two spaces for each tab of the indentation.
  const original = (stringOf(originalFile) ?? "").replace(/^\t+/gm, (tabs) => "  ".repeat(tabs.length)).split("\n");
  const within = new Set<string>();
  const applied = hunks.map((hunk) => {
    const lines = Array.isArray(hunk.lines) ? hunk.lines.map(String) : [];
    const first = lines.findIndex((line) => /^[+-]\s*\S/.test(line));
    const index = (numberOf(hunk.oldStart) ?? 1) - 1 + lines.slice(0, first).filter((line) => line[0] !== "+").length;
    for (const symbol of enclosingSymbols(original, Math.min(index, original.length), lines[first]?.slice(1) ?? ""))
      within.add(symbol);
    const side = (mark: string): string =>
      lines.flatMap((line) => (line[0] === mark || line[0] === " " ? line.slice(1) : [])).join("\n");
    return { before: side("-"), after: side("+") };
  });
  return { applied, within: [...within] };
}
