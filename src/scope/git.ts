import { execFile } from "node:child_process";
import { statSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { LRUCache } from "lru-cache";
import { attempt } from "../system/errors.js";
import { fileStamp, readUserFile } from "../system/files.js";
import type { Checkout } from "./checkout.js";

/**
 * What git prints, or `undefined` when it fails or takes longer than `timeout`. It takes no lock, and does not start
 * the file monitor, which a repository's own config could set to any program.
 */
export async function askGit(
  root: string,
  args: readonly string[],
  { timeout = 800, maxBuffer = 1024 * 1024 } = {},
): Promise<string | undefined> {
  const { PATH, HOME, XDG_CONFIG_HOME } = process.env;
  // Windows looks for a program in the working folder first, where a repository could have put its own git.exe.
  const options = { cwd: "/", env: { PATH, HOME, XDG_CONFIG_HOME }, timeout, maxBuffer, windowsHide: true };
  const run = promisify(execFile)(
    "git",
    ["-C", root, "--no-optional-locks", "-c", "core.fsmonitor=", ...args],
    options,
  );
  return (await run.catch(() => undefined))?.stdout;
}

export interface GitPosition {
  /** Absent on a detached head. */
  branch?: string;
  /** Absent before the first commit. */
  commit?: string;
}

const packedRefs = new LRUCache<string, { commit?: string }>({ max: 64 });

/** From git's files alone. Undefined when there is no such branch. */
export function commitOfBranch({ git }: Checkout, branch: string): string | undefined {
  if (!git || branch.includes("..")) return undefined;
  const [common, ref] = [dirname(git.configFile), `refs/heads/${branch}`];
  const loose = attempt(() => readUserFile(join(common, ref)));
  if (loose !== undefined) return loose.trim();
  const file = join(common, "packed-refs");
  const key = [file, fileStamp(file), ref].join();
  const find = (): string | undefined =>
    readUserFile(file)
      ?.split("\n")
      .find((line) => line.endsWith(` ${ref}`))
      ?.split(" ")[0];
  if (!packedRefs.has(key)) packedRefs.set(key, { commit: attempt(find) });
  return packedRefs.get(key)?.commit;
}

/**
 * The position from git's files alone, which is quick enough for every prompt and tool call. A repository that keeps
 * its refs in a reftable gives none.
 */
export function readHead(checkout: Checkout): GitPosition {
  const { git } = checkout;
  const head = git && attempt(() => readUserFile(join(git.dir, "HEAD")))?.trim();
  if (!git || !head) return {};
  if (!head.startsWith("ref:")) return { commit: head };
  const branch = /^ref: refs\/heads\/(?!\.)(.+)$/.exec(head)?.[1];
  return branch ? { branch, commit: commitOfBranch(checkout, branch) } : {};
}

// The key holds the stamps of HEAD and its reflog, one of which changes at every commit or switch. In a repository
// without a reflog a commit changes neither, so entries also expire.
const positions = new LRUCache<string, Promise<GitPosition>>({ max: 64, ttl: 30_000 });

export function gitPosition({ root, git }: Checkout): Promise<GitPosition> {
  if (!git) return Promise.resolve({});
  const key = [git.dir, ...["HEAD", "logs/HEAD"].map((file) => fileStamp(join(git.dir, file)))].join();
  const ask = async (): Promise<GitPosition> => {
    const [branch, commit] = await Promise.all([
      askGit(root, ["branch", "--show-current"]),
      askGit(root, ["rev-parse", "-q", "--verify", "HEAD"]),
    ]);
    if (branch === undefined) positions.delete(key);
    return { branch: branch?.trim() || undefined, commit: commit?.trim() };
  };
  const position = positions.get(key) ?? ask();
  positions.set(key, position, { noUpdateTTL: true });
  return position;
}

/** The subjects of commits since `commit`, newest first, and the uncommitted files that were touched after `time`. */
export async function changesSince(
  { root }: Checkout,
  commit: string | undefined,
  time: string,
): Promise<{ commits: string[]; files: string[] }> {
  const [log, status] = await Promise.all([
    askGit(root, [
      "log",
      "-20",
      "--format=%h %s",
      "--no-show-signature",
      "--end-of-options",
      commit ? `${commit}..HEAD` : "HEAD",
      "--",
    ]),
    askGit(root, ["status", "--porcelain", "--no-renames", "-uall", "-z"]),
  ]);
  const touched = (file: string): boolean =>
    (statSync(join(root, file), { throwIfNoEntry: false })?.mtimeMs ?? 0) > Date.parse(time) + 1;
  return {
    commits: log?.split("\n").filter(Boolean) ?? [],
    files: (status?.split("\0") ?? [])
      .filter(Boolean)
      .slice(0, 500)
      .map((entry) => entry.slice(3))
      .filter(touched),
  };
}

/** False also outside a repository, and for a tracked file that a pattern would ignore. */
export const isIgnored = async (root: string, path: string): Promise<boolean> =>
  (await askGit(root, ["check-ignore", "-q", "--", path])) !== undefined;

export const isTracked = async (root: string, path: string): Promise<boolean> =>
  Boolean(await askGit(root, ["--literal-pathspecs", "ls-files", "--", path]));
