import { statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { attempt } from "./errors.js";

const identity = (path: string): bigint | undefined =>
  attempt(() => statSync(path, { bigint: true, throwIfNoEntry: false })?.ino);

/** Whether `README` and `readme` are one file in this folder, as they usually are on macOS and Windows. */
export function ignoresCase(folder: string): boolean {
  // A name inside the folder says more than its own, which belongs to the file system above it.
  for (let path = join(folder, ".git"); path !== dirname(path); path = dirname(path)) {
    const name = basename(path);
    const other = name.replace(/[a-z]/i, (letter) => (letter < "a" ? letter.toLowerCase() : letter.toUpperCase()));
    const own = other === name ? undefined : identity(path);
    if (own !== undefined) return identity(join(dirname(path), other)) === own;
  }
  return false;
}

/** One spelling for all that such a file system takes for the same name. macOS also ignores how accents are composed. */
export const folded = (name: string): string => name.normalize().toLowerCase();
