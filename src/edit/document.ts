import { isUtf8 } from "node:buffer";
import { readFileSync, statSync } from "node:fs";
import { CortexError } from "../system/errors.js";

const BOM = "\uFEFF";
const MAX_BYTES = 16 * 1024 * 1024;

/** A text as lines, with all that it takes to write it back byte for byte. */
export interface Document {
  bom: string;
  lines: string[];
  /** One for each line. The last is empty in a file without a final newline. */
  endings: string[];
}

export function parseDocument(text: string): Document {
  const bom = text.startsWith(BOM) ? BOM : "";
  const pieces = text.slice(bom.length).split("\n");
  const rest = pieces.pop();
  const endings: string[] = pieces.map((piece) => (piece.endsWith("\r") ? "\r\n" : "\n"));
  const lines = pieces.map((piece) => (piece.endsWith("\r") ? piece.slice(0, -1) : piece));
  return rest ? { bom, lines: [...lines, rest], endings: [...endings, ""] } : { bom, lines, endings };
}

/** A file's text with its byte order mark; `undefined` when there is none. Refuses what an edit would corrupt. */
export function readText(path: string): string | undefined {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) return undefined;
  if (!stats.isFile()) throw new CortexError("validation", `${path} is not a regular file`);
  if (stats.size > MAX_BYTES) throw new CortexError("too_large", `${path} is larger than 16 MiB`);
  const bytes = readFileSync(path);
  if (bytes.includes(0) || !isUtf8(bytes)) throw new CortexError("validation", `${path} is not UTF-8 text`);
  return bytes.toString();
}

const MAX_SMALL_BYTES = 512 * 1024;

/**
 * For hooks that only advise and must not fail: `undefined` for a file that is missing, large, unreadable or not text.
 */
export function smallText(path: string): string | undefined {
  try {
    return statSync(path).size > MAX_SMALL_BYTES ? undefined : readText(path);
  } catch {
    return undefined;
  }
}
