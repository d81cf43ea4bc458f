import { createHash } from "node:crypto";
import { lstat, readFile } from "node:fs/promises";
import { join } from "node:path";
import { askGit } from "../../scope/git.js";
import type { HookContext } from "../hook.js";
import { digest } from "../session/progress.js";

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
export async function worktreeDigest({ root }: Pick<HookContext, "root">): Promise<string | undefined> {
  const status = await askGit(root, [
    "status",
    "--porcelain=v2",
    "--branch",
    "--no-ahead-behind",
    "--no-renames",
    "-uall",
    "-z",
  ]);
  // Not a repository, or a very large one: only the edit tools show progress there.
  if (status === undefined) return undefined;
  const paths = status.split("\0").flatMap((entry) => /^(?:\? |1 (?:\S+ ){7})(.+)/s.exec(entry)?.[1] ?? []);
  const contents = paths.slice(0, MAX_FILES).map((path) => contentOf(join(root, path)).catch(() => ""));
  return digest([status, await Promise.all(contents)]);
}
