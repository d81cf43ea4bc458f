import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { join, relative } from "node:path";
import { attempt } from "../system/errors.js";
import { readJsonc, readUserFile, writePrivateFile } from "../system/files.js";
import { enclosingTree } from "../system/worktree.js";
import type { Paths } from "./paths.js";

/** Project root → file, relative to it → hash of the text that the user approved. */
type Approvals = Record<string, Record<string, string>>;

const hashOf = (text: string): string => createHash("sha256").update(text).digest("hex");
const readApprovals = (paths: Paths): Approvals => (readJsonc(paths.trust) ?? {}) as Approvals;

/**
 * Whether the user approved exactly this text of a project's file with `cortex trust`.
 * Pass the text that you are about to use, so that the file cannot change between the check and the use.
 */
export function isTrusted(paths: Paths, root: string, file: string, text: string): boolean {
  // A damaged list of approvals trusts nothing, and leaves the guards running.
  const approvals = attempt(() => readApprovals(paths)) ?? {};
  const hash = hashOf(text);
  return [root, enclosingTree(root)].some((tree) => tree && approvals[tree]?.[relative(root, file)] === hash);
}

/** Approves the present text of `files`. Approvals given in the project's other folders stay; no files revokes all. */
export function trustFiles(paths: Paths, root: string, files: readonly string[]): void {
  const { [root]: earlier = {}, ...approvals } = readApprovals(paths);
  if (files.length > 0) {
    approvals[root] = Object.fromEntries([
      ...Object.entries(earlier).filter(([name]) => existsSync(join(root, name))),
      ...files.map((file) => [relative(root, file), hashOf(readUserFile(file) ?? "")]),
    ]);
  }
  writePrivateFile(paths.trust, `${JSON.stringify(approvals, null, 2)}\n`);
}
