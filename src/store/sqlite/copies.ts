// The copies of the database that Cortex makes by itself. They hold its text, so a purge deletes them.
import { existsSync, readdirSync, rmSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type Database from "better-sqlite3";
import { attempt } from "../../system/errors.js";
import { readUserFile, writePrivateFile } from "../../system/files.js";
import type { Scrubbed } from "../store.js";

const AUTOMATIC = "auto-";

export interface Backup {
  path: string;
  time: Date;
  /** Only an automatic one has this: what `countWrites` gave when it was taken. */
  writes?: number;
}

const backupFolder = (file: string): string => join(dirname(file), "backups");

const stamp = (): string => new Date().toISOString().replace(/[-:.]/g, "");
export const newBackupPath = (file: string, writes: number): string =>
  join(backupFolder(file), `${AUTOMATIC}${stamp()}-${writes}.db`);

/** Where a repair has the damaged file while it works, where it builds the new one, and where it leaves the first. */
export const repairPaths = (file: string): { damaged: string; draft: string; kept: string } => ({
  damaged: `${file}.damaged`,
  draft: `${file}.damaged-draft`,
  kept: `${file}.damaged-${stamp()}`,
});

const filesIn = (folder: string, prefix = ""): string[] =>
  (existsSync(folder) ? readdirSync(folder) : []).flatMap((name) =>
    name.startsWith(prefix) ? join(folder, name) : [],
  );

/** The automatic backups, and those that `cortex backup` left beside them. Newest first. */
export function backupsOf(file: string): Backup[] {
  const backups = filesIn(backupFolder(file)).flatMap((path) => {
    const stats = path.endsWith(".db") ? statSync(path, { throwIfNoEntry: false }) : undefined;
    const writes = /^auto-\w+-(\d+)\.db$/.exec(basename(path))?.[1];
    return stats?.isFile() ? { path, time: stats.mtime, ...(writes && { writes: Number(writes) }) } : [];
  });
  return backups.sort((a, b) => b.time.getTime() - a.time.getTime() || (a.path < b.path ? 1 : -1));
}

export const unfinishedBackups = (file: string): string[] =>
  filesIn(backupFolder(file), AUTOMATIC).filter((path) => path.includes(".partial"));

export function deleteCopies(file: string): Scrubbed {
  // These go first, or one could get its final name between the listing and the deletion.
  for (const path of unfinishedBackups(file)) rmSync(path, { force: true });
  const automatic = backupsOf(file).flatMap(({ path, writes }) => (writes === undefined ? [] : path));
  const deleted = [...automatic, ...filesIn(dirname(file), `${basename(file)}.damaged`)];
  for (const path of deleted) rmSync(path, { force: true });
  const left = backupsOf(file).flatMap(({ path, writes }) => (writes === undefined ? path : []));
  return { ...(deleted.length > 0 && { deleted_copies: deleted }), ...(left.length > 0 && { own_backups: left }) };
}

/** What was purged, without its text. A user's own backup outlives a purge, and the database may not. */
export interface Purges {
  tombstones: { scope_id: string; entity: string; uuid: string; reach: string | null; stamp: number }[];
  marks: { scope_id: string; session: string; purged_at: string }[];
}

const purgeList = (file: string): string => join(dirname(file), "purged.json");

function purgesIn(native: Database.Database): Purges {
  const select = (columns: string, table: string, where = "1") =>
    native
      .prepare(`SELECT scope_id, ${columns} FROM ${table} CROSS JOIN scopes ON scopes.id = scope_key WHERE ${where}`)
      .all();
  return {
    tombstones: select("entity, uuid, reach, stamp", "changes INDEXED BY changes_uuid", "op = 'purge'"),
    marks: select("session, purged_at", "purge_marks"),
  } as Purges;
}

export const listPurges = (native: Database.Database, file: string): void =>
  writePrivateFile(purgeList(file), JSON.stringify(purgesIn(native)));

/** Whether something was purged after this backup was taken. */
export const predatesPurge = (file: string, backup: string): boolean =>
  statSync(backup).mtimeMs < (statSync(purgeList(file), { throwIfNoEntry: false })?.mtimeMs ?? 0);

export const listedPurges = (file: string): Purges =>
  attempt(() => JSON.parse(readUserFile(purgeList(file)) ?? "")) ?? { tombstones: [], marks: [] };
