import { spawnSync } from "node:child_process";
import { existsSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { attempt } from "../system/errors.js";
import { readUserFile } from "../system/files.js";
import { realPath } from "../system/real-path.js";
import { enclosingTree } from "../system/worktree.js";

/** The working tree around a folder. Found from the files alone, because this runs on every hook event. */
export interface Checkout {
  /** Real path of the working tree's top, or of the folder itself outside git. */
  root: string;
  /** What all worktrees of one repository have in common: the main working tree, or else `root`. */
  repository: string;
  /** See `enclosingTree`. */
  enclosing?: string;
  git?: { dir: string; configFile: string };
}

function gitDirIn(folder: string): string | undefined {
  const marker = join(folder, ".git");
  if (!existsSync(marker)) return undefined;
  const pointer = statSync(marker).isFile() ? /^gitdir: (.+)/.exec(readUserFile(marker) ?? "")?.[1] : marker;
  return pointer && existsSync(resolve(folder, pointer, "HEAD")) ? resolve(folder, pointer) : undefined;
}

export function findCheckout(directory: string): Checkout {
  const start = existsSync(directory)
    ? realpathSync.native(directory)
    : (attempt(() => realPath(resolve(directory))) ?? resolve(directory));
  for (let folder = start; ; folder = dirname(folder)) {
    const dir = gitDirIn(folder);
    if (dir) {
      const shared = readUserFile(join(dir, "commondir"))?.trim();
      const common = shared ? realpathSync.native(resolve(dir, shared)) : dir;
      const main = basename(common) === ".git" ? dirname(common) : common;
      const git = { dir, configFile: join(common, "config") };
      if (!shared) return { root: folder, repository: folder, git };
      return { root: folder, repository: main, enclosing: enclosingTree(folder), git };
    }
    if (folder === dirname(folder)) return { root: start, repository: start };
  }
}

/** The URL of `origin`, else of the only remote; or why there is none. */
export function chooseRemote(configFile: string): { url: string } | { problem?: string } {
  const query = ["config", "--file", configFile, "--includes", "--null", "--get-regexp", String.raw`^remote\..*\.url$`];
  const git = spawnSync("git", query, { cwd: "/", encoding: "utf8", timeout: 2000, windowsHide: true });
  // Exit status 1 is git's "no such key".
  if (git.status !== 0 && git.status !== 1) {
    return { problem: `git could not read the remotes (${git.error?.message ?? `exit status ${git.status}`})` };
  }
  const urls = new Map<string, string>();
  for (const entry of git.stdout.split("\0").filter(Boolean)) {
    const [key = "", ...url] = entry.split("\n");
    if (!urls.has(key)) urls.set(key, url.join("\n"));
  }
  const url = urls.get("remote.origin.url") ?? (urls.size === 1 ? [...urls.values()][0] : undefined);
  if (url !== undefined) return { url };
  return urls.size > 1 ? { problem: "there are several remotes and none is named origin" } : {};
}
