import { relative, sep } from "node:path";
import { ACTION_LIMITS, type EditAction } from "../../model/action.js";
import { contains, realPath } from "../../system/real-path.js";
import { clipBytes } from "../../text/clip.js";
import { lineFingerprint } from "../../text/fingerprint.js";
import { redact } from "../../text/redact.js";
import { enclosingSymbols, isCode, symbolOf } from "../../text/symbols.js";
import type { FileChange } from "../events.js";

/** `root` is a real path, and a host may name the same folder through a link. */
function projectPath(path: string, root: string): string {
  const real = contains(root, path) ? path : realPath(path);
  const named = contains(root, real) ? relative(root, real).replaceAll(sep, "/") : path;
  return clipBytes(redact(named), ACTION_LIMITS.path);
}

/** The lines of `text` that `other` lacks, by their indexes. An edit repeats the lines around what it changes. */
function linesOnlyIn(text: string, other: string): { lines: string[]; indexes: number[] } {
  const left = new Map<string, number>();
  for (const line of other.split("\n")) left.set(line.trim(), (left.get(line.trim()) ?? 0) + 1);
  const lines = text.split("\n");
  const indexes = lines.flatMap((line, index) => {
    const count = left.get(line.trim()) ?? 0;
    left.set(line.trim(), count - 1);
    return count > 0 || line.trim() === "" ? [] : index;
  });
  return { lines, indexes: indexes.slice(0, ACTION_LIMITS.fingerprints) };
}

/** A change of a file, without any of the file's text. */
export function editAction(change: FileChange, root: string): EditAction {
  const { path, movedTo, applied, within = [] } = change;
  const hasSymbols = isCode(path);
  const symbols = new Set(hasSymbols ? within : []);
  const fingerprints = (text: string, other: string): string[] => {
    const { lines, indexes } = linesOnlyIn(text, other);
    return indexes.flatMap((index, nth) => {
      const line = lines[index] as string;
      if (hasSymbols && symbols.size < ACTION_LIMITS.symbols) {
        const around = indexes[nth - 1] === index - 1 ? [] : enclosingSymbols(lines, index);
        for (const symbol of [...around, symbolOf(line)]) if (symbol) symbols.add(symbol);
      }
      return lineFingerprint(line) ?? [];
    });
  };
  const edits = applied ?? change.edits;
  const added = edits.flatMap(({ before, after }) => fingerprints(after, before));
  const removed = edits.flatMap(({ before, after }) => fingerprints(before, after));
  return {
    kind: "edit",
    path: projectPath(path, root),
    op: applied ? "modify" : change.op,
    ...(movedTo && { moved_to: projectPath(movedTo, root) }),
    symbols: [...symbols]
      .slice(0, ACTION_LIMITS.symbols)
      .map((symbol) => clipBytes(redact(symbol), ACTION_LIMITS.line)),
    added: added.slice(0, ACTION_LIMITS.fingerprints),
    removed: removed.slice(0, ACTION_LIMITS.fingerprints),
  };
}
