import { readFileSync, realpathSync, statSync } from "node:fs";
import { isAbsolute, relative, resolve, sep } from "node:path";
import { CortexError, codeOf, messageOf } from "../../system/errors.js";
import { type Code, parseCode } from "./code.js";

export const MAX_FILE_BYTES = 2 * 1024 * 1024;
/** File times advance in ticks, so a file this young could change again and keep its stamp. */
const FILE_TIME_TICK_MS = 50;

/** `path` as a citation holds it, or `undefined` when it leads out of `root`. Follows no links. */
export function pathWithin(root: string, path: string): string | undefined {
  const inner = relative(root, resolve(root, path));
  return isAbsolute(inner) || inner.split(sep)[0] === ".." ? undefined : inner.replaceAll(sep, "/");
}

/** Like `pathWithin`, after following every link. Throws when there is no such file. */
const realPathWithin = (root: string, path: string): string | undefined =>
  pathWithin(realpathSync.native(root), realpathSync.native(resolve(root, path)));

/** What a citation of the file at `path` would call it; `undefined` unless it is a file in the project. */
export function citedPathOf(root: string, path: string): string | undefined {
  return stateOf(root, path) && realPathWithin(root, path);
}

/** The only way in which citations read a file. Its `path` is the real one, relative to the root. */
export function readProjectFile(root: string, path: string, verb = "cite"): { path: string; text: string } {
  const refusal = (problem: string): CortexError => new CortexError("validation", `cannot ${verb} ${path}: ${problem}`);
  try {
    const inner = realPathWithin(root, path);
    if (inner === undefined) throw refusal(`it is outside the project (${root})`);
    const real = resolve(root, inner);
    const stats = statSync(real);
    if (!stats.isFile()) throw refusal("it is not a regular file");
    if (stats.size > MAX_FILE_BYTES) throw refusal("it is larger than 2 MiB");
    const bytes = readFileSync(real);
    if (bytes.includes(0)) throw refusal("it is a binary file, or text that is not saved as UTF-8");
    return { path: inner, text: new TextDecoder().decode(bytes) };
  } catch (error) {
    if (error instanceof CortexError) throw error;
    throw refusal(["ENOENT", "ENOTDIR"].includes(codeOf(error) ?? "") ? "there is no such file" : messageOf(error));
  }
}

/** `undefined` for a file that could not be cited. */
export function readCode(root: string, path: string): Code | undefined {
  try {
    return parseCode(readProjectFile(root, path).text);
  } catch {
    return undefined;
  }
}

export interface FileState {
  /** Equal stamps mean equal content. `undefined` while that cannot be promised. */
  stamp: string | undefined;
  size: number;
  changedAt: number;
}

/** Costs one `stat`. `undefined` when there is no such file. */
export function stateOf(root: string, path: string): FileState | undefined {
  try {
    const stats = statSync(resolve(root, path), { throwIfNoEntry: false });
    if (!stats?.isFile()) return undefined;
    const { ino, size, mtimeMs, ctimeMs } = stats;
    const isOldEnough = Math.abs(Date.now() - ctimeMs) > FILE_TIME_TICK_MS;
    return { stamp: isOldEnough ? `${ino}:${size}:${mtimeMs}:${ctimeMs}` : undefined, size, changedAt: ctimeMs };
  } catch {
    return undefined;
  }
}
