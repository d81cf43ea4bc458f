import { dirname, join, resolve } from "node:path";
import { attempt } from "./errors.js";
import { readUserFile } from "./files.js";
import { contains, realPath } from "./real-path.js";

/**
 * For a git worktree that lies inside its repository's main working tree, as those that a host makes for a task do:
 * that main tree, whose binding, trust and local settings it shares. `root` is a real path.
 */
export function enclosingTree(root: string): string | undefined {
  return attempt(() => {
    const pointer = /^gitdir: (.+)/.exec(readUserFile(join(root, ".git")) ?? "")?.[1];
    const gitDir = pointer && realPath(resolve(root, pointer));
    const main = gitDir && /^(.+)[\\/]\.git[\\/]worktrees[\\/][^\\/]+$/.exec(gitDir)?.[1];
    if (!gitDir || !main || !contains(main, root)) return undefined;
    // Any folder can claim to be a worktree. The repository names its real ones.
    const named = readUserFile(join(gitDir, "gitdir"))?.trim();
    return named && dirname(realPath(resolve(gitDir, named))) === root ? main : undefined;
  });
}
