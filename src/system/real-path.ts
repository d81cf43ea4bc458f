import { readlinkSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, sep } from "node:path";
import { attempt, CortexError } from "./errors.js";

/** As many as Linux follows. */
const MAX_LINKS = 40;

/** Git Bash writes `C:\a` as `/c/a`. */
export const withDrive = (path: string): string => (sep === "/" ? path : path.replace(/^\/([a-z])(?:\/|$)/i, "$1:/"));

/** `path` from `folder`. Unlike `resolve` it keeps `..`, which after a link leads to the parent of the link's target. */
export function pathFrom(folder: string, path: string): string {
  return isAbsolute(path) ? withDrive(path) : `${folder}${sep}${path}`;
}

/**
 * Where a write to the absolute `path` would land. The file and its folders need not exist, and a link whose target
 * is missing is followed all the same. Throws only on a loop of links.
 */
export function realPath(path: string): string {
  let links = 0;
  const follow = (current: string): string => {
    const existing = attempt(() => realpathSync.native(current));
    if (existing !== undefined) return existing;
    if (dirname(current) === current) return current;
    const folder = follow(dirname(current));
    const entry = join(folder, basename(current));
    const target = attempt(() => readlinkSync(entry));
    if (target === undefined) return entry;
    if (++links > MAX_LINKS) throw new CortexError("validation", `${path} is a loop of symbolic links`);
    return follow(pathFrom(folder, target));
  };
  return follow(path);
}

/** Whether `path` is `folder` or below it, by their names alone: for paths that are already real. */
export function contains(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way !== ".." && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}

/** Whether `path` is `folder` or below it, once the links in both are followed. */
export function isInside(folder: string, path: string): boolean {
  return contains(realPath(folder), realPath(path));
}

/** The way from `folder` to `path` with `/` between its names, as globs, stored paths and other machines have it. */
export const slashedPath = (folder: string, path: string): string => relative(folder, path).replaceAll(sep, "/");
