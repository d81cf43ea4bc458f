import { mkdirSync, readFileSync, statfsSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { type ParseError, parse, printParseErrorCode } from "jsonc-parser";
import writeFileAtomic from "write-file-atomic";
import { CortexError, codeOf } from "./errors.js";
import { realPath } from "./real-path.js";
import { restrictToOwner } from "./windows.js";

/** Far above any settings file, skill or rule, though `~/.claude.json` grows to many megabytes. */
const MAX_USER_FILE_BYTES = 64 * 1024 * 1024;

/** The text of a file that a person wrote, without its byte order mark; `undefined` when there is none. */
export function readUserFile(path: string): string | undefined {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats) return undefined;
    if (!stats.isFile()) throw new CortexError("config", `${path} is not a regular file`);
    if (stats.size > MAX_USER_FILE_BYTES) throw new CortexError("config", `${path} is larger than 64 MiB`);
    return new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(path));
  } catch (error) {
    if (codeOf(error) === "ENOTDIR") return undefined;
    if (codeOf(error) === "ERR_ENCODING_INVALID_ENCODED_DATA") {
      throw new CortexError("config", `${path} is not UTF-8 text; save it as UTF-8`);
    }
    throw error;
  }
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Parses a JSON object that may have comments and trailing commas. An empty file is an empty object. */
export function parseJsonc(text: string, path: string): Record<string, unknown> {
  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [first] = errors;
  if (first) {
    const line = text.slice(0, first.offset).split("\n").length;
    const cause = printParseErrorCode(first.error).replace(/\B[A-Z]/g, " $&");
    throw new CortexError("config", `${path}:${line} is not valid JSON (${cause.toLowerCase()})`);
  }
  if (value === undefined) return {};
  if (!isRecord(value)) throw new CortexError("config", `${path} must hold a JSON object`);
  return value;
}

export function readJsonc(path: string): Record<string, unknown> | undefined {
  const text = readUserFile(path);
  return text === undefined ? undefined : parseJsonc(text, path);
}

/** Replaces a file atomically. Only its owner can read it, or the folders made for it. */
export function writePrivateFile(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeFileAtomic.sync(realPath(path), text, { mode: 0o600, tmpfileCreated: restrictToOwner });
}

export function freeBytes(folder: string): number {
  const { bavail, bsize } = statfsSync(folder);
  return bavail * bsize;
}

/** Changes whenever the file does, and costs one `stat`: a key for caches of what the file holds. */
export function fileStamp(path: string): string {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats ? `${stats.ino}:${stats.size}:${stats.mtimeMs}:${stats.ctimeMs}` : "absent";
  } catch (error) {
    return codeOf(error) ?? "unreadable";
  }
}
