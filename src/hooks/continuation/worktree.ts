import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { lstat, readFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import type { HookContext } from "../hook.js";
import { digest } from "../session/progress.js";

const GIT_TIMEOUT_MS = 500;
const MAX_FILES = 200;
const MAX_HASHED_BYTES = 256 * 1024;

async function contentOf(path: string): Promise<string> {
  const stats = await lstat(path).catch(() => undefined);
  if (!stats?.isFile()) return "";
  if (stats.size > MAX_HASHED_BYTES) return `${stats.size}:${stats.mtimeMs}`;
  return createHash("sha256")
    .update(await readFile(path))
    .digest("hex");
}

/** Changes when a commit is made or a file that git does not ignore changes. `undefined` when git cannot say in time. */
export async function worktreeDigest({ root, env }: Pick<HookContext, "root" | "env">): Promise<string | undefined> {
  const status = ["status", "--porcelain=v2", "--branch", "--no-ahead-behind", "--no-renames", "-uall", "-z"];
  try {
    const { stdout } = await promisify(execFile)("git", ["--no-optional-locks", "-c", "core.fsmonitor=", ...status], {
      cwd: root,
      env,
      timeout: GIT_TIMEOUT_MS,
    });
    const paths = stdout.split("\0").flatMap((entry) => /^(?:\? |1 (?:\S+ ){7})(.+)/s.exec(entry)?.[1] ?? []);
    return digest([stdout, await Promise.all(paths.slice(0, MAX_FILES).map((path) => contentOf(join(root, path))))]);
  } catch {
    // Not a repository, or a very large one: only the edit tools show progress there.
    return undefined;
  }
}
