import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { backupsOf, howToRecover, lossOf } from "../../memory/copies.js";
import { attempt, codeOf } from "../../system/errors.js";
import { freeBytes } from "../../system/files.js";
import { type Finding, fail, ok, warn } from "../../system/finding.js";
import { runProgram } from "../../system/run-program.js";
import { openLocalStore } from "../open-store.js";
import { damageOf } from "../repair.js";
import type { Check, CheckContext } from "./check.js";

const AREA = "database";
const MB = 1024 * 1024;
const LOW_DISK_MB = 100;
const SHARED =
  /^(?:nfs\d?|cifs|smb\w*|afpfs|webdav|davfs|afs|9p|drvfs|vboxsf|virtiofs|ceph|lustre|gpfs|beegfs|(?:fuse\.)?glusterfs|fuse\.(?:sshfs|rclone|s3fs|gcsfuse|juicefs|ceph-fuse|vmhgfs-fuse|grpcfuse))$/;

/** The type of the file system that holds `folder`, if another machine serves it. `mounts` is Linux's list or that of macOS. */
export function networkFileSystem(folder: string, mounts: string): string | undefined {
  const holders = mounts.split("\n").flatMap((line) => {
    const [, escaped, type] = /^.+? on (\/.*) \((\w+)/.exec(line) ?? /^\S+ (\/\S*) (\S+)/.exec(line) ?? [];
    const point = escaped?.replaceAll("\\040", " ").replace(/\/$/, "");
    return point !== undefined && `${folder}/`.startsWith(`${point}/`) ? { point, type } : [];
  });
  const type = holders.sort((a, b) => a.point.length - b.point.length).at(-1)?.type;
  return type && SHARED.test(type) ? type : undefined;
}

async function placeFindings({ paths: { dataDir } }: CheckContext): Promise<Finding[]> {
  if (!existsSync(dataDir)) return [];
  const findings: Finding[] = [];
  const mounts =
    attempt(() => readFileSync("/proc/mounts", "utf8")) ??
    (await runProgram(["/sbin/mount"], { cwd: "/", env: {}, timeoutMs: 2000 })).stdout;
  const type = networkFileSystem(realpathSync(dataDir), mounts);
  if (type) {
    const message = `${dataDir} is on a network file system (${type}), where SQLite's locks may fail and damage the database`;
    findings.push(
      warn(AREA, message, "Move the folder to a local disk, and point CORTEX_HOME or XDG_DATA_HOME there."),
    );
  }
  const free = Math.floor(freeBytes(dataDir) / MB);
  if (free < LOW_DISK_MB) findings.push(warn(AREA, `only ${free} MB of disk are free`, "Free some space."));
  return findings;
}

function backupState({ paths, config }: CheckContext): string {
  const [newest] = backupsOf(paths.database);
  if (newest) return `the newest backup is of ${newest.time.toISOString().slice(0, 16).replace("T", " ")} UTC`;
  return `there is no backup${config.retention.backups > 0 ? " yet" : ", and retention.backups is 0"}`;
}

async function fileFinding(context: CheckContext): Promise<Finding> {
  const { paths } = context;
  const file = paths.database;
  const backups = backupState(context);
  try {
    const damage = damageOf(paths);
    const fix = lossOf(file)
      ? howToRecover(file)
      : 'Run "cortex repair". It saves what can be read, and keeps this file.';
    if (damage) return fail(AREA, `${file} ${damage}; ${backups}`, fix);
  } catch (error) {
    if (!/^SQLITE_(READONLY|CANTOPEN)/.test(codeOf(error) ?? "")) throw error;
    const fix =
      "Searching works, but nothing can be saved from here. Outside a sandbox, check the folder's owner and mode.";
    return warn(AREA, `${file} is read-only, and was not checked`, fix);
  }
  if (!existsSync(file)) return ok(AREA, `none yet; the first write creates ${file}`);
  await (await openLocalStore(paths)).close();
  return ok(AREA, `${file} is sound (${(statSync(file).size / MB).toFixed(1)} MB); ${backups}`);
}

export const databaseCheck: Check = async (context) => [await fileFinding(context), ...(await placeFindings(context))];
