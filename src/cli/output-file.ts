import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, realpathSync, renameSync, rmSync, statSync } from "node:fs";
import { open } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import type { Paths } from "../config/paths.js";
import { CortexError } from "../system/errors.js";
import { restrictToOwner } from "../system/windows.js";

const real = (path: string): string => join(realpathSync(dirname(path)), basename(path));

/** The file that `path` names. In a folder, that is a new one named after the time. */
export function outputPath(path: string, extension: string): string {
  const isFolder = path.endsWith("/") || statSync(path, { throwIfNoEntry: false })?.isDirectory();
  return resolve(path, isFolder ? `cortex-${new Date().toISOString().replace(/[-:.]/g, "")}.${extension}` : "");
}

/**
 * Lets `fill` write to an empty private file, which gets the name `target` only once it is whole and on the disk.
 * Returns its size.
 */
export async function writeOutputFile(
  target: string,
  { paths, force }: { paths: Paths; force?: boolean },
  fill: (file: string) => Promise<void> | void,
): Promise<number> {
  mkdirSync(dirname(target), { recursive: true, mode: 0o700 });
  if (existsSync(paths.dataDir) && real(target).replace(/-(wal|shm)$/, "") === real(paths.database)) {
    throw new CortexError("conflict", `${target} is the database itself; name another file`);
  }
  const present = statSync(target, { throwIfNoEntry: false });
  if (present && !present.isFile()) throw new CortexError("conflict", `${target} is not a regular file`);
  if (present && !force) throw new CortexError("conflict", `${target} already exists; add --force to replace it`);
  const partial = `${target}.${randomUUID().slice(0, 8)}.partial`;
  const handle = await open(partial, "wx", 0o600);
  try {
    restrictToOwner(partial);
    await fill(partial);
    await handle.sync();
    renameSync(partial, target);
    return (await handle.stat()).size;
  } finally {
    await handle.close();
    rmSync(partial, { force: true });
  }
}
