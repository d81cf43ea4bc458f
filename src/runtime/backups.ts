// The backups that Cortex takes by itself.

import { execFile } from "node:child_process";
import { mkdirSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ENTRY } from "../config/package.js";
import type { Paths } from "../config/paths.js";
import { type Backup, backupsOf, newBackupPath, unfinishedBackups, writesSoFar } from "../memory/copies.js";
import { CortexError, codeOf } from "../system/errors.js";
import { freeBytes } from "../system/files.js";
import { nodeProgram } from "../system/node-program.js";
import { DAY_MS, HOUR_MS } from "../system/time.js";
import type { Cortex } from "./cortex.js";
import type { Job } from "./jobs.js";
import { backUpLocalStore } from "./open-store.js";

const CHECK_MS = 30_000;
/** The prompt that started the runtime goes first. */
const START_DELAY_MS = 3000;
const SPARE_BYTES = 100 * 1024 * 1024;

export const automaticBackups = ({ database }: Paths): Backup[] =>
  backupsOf(database).filter(({ writes }) => writes !== undefined);

/** A day after the last one, or as soon as that holds less than half. Never while nothing changes. */
export function isBackupDue(newest: Backup | undefined, writes: number, now = Date.now()): boolean {
  if (newest?.writes === undefined) return writes > 0;
  return writes !== newest.writes && (Math.abs(now - newest.time.getTime()) >= DAY_MS || writes > 2 * newest.writes);
}

/** An old backup goes only once the new one has passed its check, so damage never pushes the sound ones out. */
export function takeBackup(paths: Paths, writes: number, keep: number): void {
  for (const path of unfinishedBackups(paths.database)) rmSync(path, { force: true });
  const target = newBackupPath(paths.database, writes);
  const partial = `${target}.partial`;
  mkdirSync(dirname(target), { recursive: true, mode: 0o700 });
  if (freeBytes(dirname(target)) < statSync(paths.database).size + SPARE_BYTES) {
    throw new CortexError("unavailable", `no backup was taken, because it would fill the disk of ${dirname(target)}`);
  }
  try {
    // The file is there before the snapshot begins, so a purge either precedes the snapshot or deletes the file.
    writeFileSync(partial, "", { mode: 0o600 });
    backUpLocalStore(paths, partial);
    renameSync(partial, target);
  } catch (error) {
    if (!statSync(partial, { throwIfNoEntry: false }) && codeOf(error) !== "ENOSPC") return;
    throw error;
  } finally {
    rmSync(partial, { force: true });
  }
  for (const { path } of automaticBackups(paths).slice(keep)) rmSync(path, { force: true });
}

/** Copying would hold up every hook, so another process does it. */
async function takeBackupApart({ env }: Cortex, writes: number, signal: AbortSignal): Promise<void> {
  const args = [ENTRY, "take-backup", String(writes), "--json"];
  const failure = await new Promise<string | undefined>((resolve) => {
    execFile(nodeProgram(), args, { env, cwd: "/", signal, windowsHide: true }, (error, stdout) =>
      resolve(error ? (JSON.parse(stdout || "{}").error ?? error.message) : undefined),
    );
  });
  if (failure === undefined) return;
  throw new CortexError("unavailable", failure, failure.includes("cortex repair") ? { fault: "damaged" } : {});
}

export function backupJobs(cortex: Cortex): Job[] {
  if (cortex.config.retention.backups === 0) return [];
  let notBefore = 0;
  async function run(signal: AbortSignal): Promise<void> {
    await sleep(START_DELAY_MS, undefined, { signal });
    if (Date.now() < notBefore) return;
    // Stays set after a failure, which a try every half minute would only repeat.
    notBefore = Date.now() + HOUR_MS;
    const writes = await writesSoFar(cortex.ledger);
    if (isBackupDue(automaticBackups(cortex.paths)[0], writes)) await takeBackupApart(cortex, writes, signal);
    notBefore = 0;
  }
  return [{ area: "backup", pauseMs: CHECK_MS, run }];
}
