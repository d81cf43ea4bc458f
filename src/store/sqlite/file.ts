// Tells a database that is gone or was cut to nothing from one that has yet to be made. SQLite takes both for new.

import { randomUUID } from "node:crypto";
import { existsSync, linkSync, mkdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { openDatabase } from "../../sqlite/driver.js";
import { attempt, CortexError, codeOf } from "../../system/errors.js";
import { restrictToOwner } from "../../system/windows.js";

const SMALLEST_PAGE_BYTES = 512;

const markerOf = (file: string): string => join(dirname(file), `.${basename(file)}.exists`);

/** What became of a database that was here; `undefined` if it still is, or never was. */
export function lossOf(file: string): string | undefined {
  // Asked first, since another process makes the file before these two.
  const wasHere = existsSync(markerOf(file)) || existsSync(`${file}-wal`);
  const stats = statSync(file, { throwIfNoEntry: false });
  if (stats) return stats.size < SMALLEST_PAGE_BYTES ? "is empty" : undefined;
  return wasHere ? "has vanished" : undefined;
}

export const howToRecover = (file: string): string =>
  `Run "cortex repair" to restore what the backups hold. To start anew, delete ${file}* and ${markerOf(file)}`;

function refuseLost(file: string): void {
  const loss = lossOf(file);
  if (loss) throw new CortexError("unavailable", `${file} ${loss}. ${howToRecover(file)}`, { fault: "damaged" });
}

/** A new database gets its name only once it has a page, so an empty file is never one that is being made. */
export function ensureFile(file: string): void {
  refuseLost(file);
  if (existsSync(file)) return;
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  // On Windows the log files and backups take their access from the folder.
  restrictToOwner(dirname(file));
  const draft = `${file}.${randomUUID().slice(0, 8)}`;
  try {
    // SQLite gives its log files the mode of the database.
    writeFileSync(draft, "", { mode: 0o600 });
    openDatabase(draft, {})
      .exec("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA user_version = 0")
      .close();
    linkSync(draft, file);
  } catch (error) {
    if (codeOf(error) !== "EEXIST") throw error;
  } finally {
    rmSync(draft, { force: true });
  }
}

/** The marker is an empty file, which even a full disk usually has room for. */
export function markPresent(file: string): void {
  if (!existsSync(markerOf(file))) attempt(() => writeFileSync(markerOf(file), "", { mode: 0o600 }));
}

/** Gives a check that throws once the open file is no longer the one at its path, where a write would be lost. */
export function watchFile(file: string): () => void {
  const { ino } = statSync(file);
  return () => {
    const stats = statSync(file, { throwIfNoEntry: false });
    if (stats?.ino === ino && stats.size >= SMALLEST_PAGE_BYTES) return;
    refuseLost(file);
    const fix = 'Restart this program; for the runtime, run "cortex stop".';
    throw new CortexError("unavailable", `${file} was replaced since it was opened. ${fix}`, { fault: "damaged" });
  };
}
