// Settings that a tool such as Nix's home-manager links into a store, where only that tool may change them.
import { accessSync, constants, existsSync, lstatSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { attempt, CortexError } from "../../system/errors.js";
import { realPath } from "../../system/real-path.js";
import type { Draft, Setting } from "./draft.js";

const isLink = (path: string): boolean => attempt(() => lstatSync(path).isSymbolicLink()) ?? false;
const nearest = (path: string): string => (existsSync(path) ? path : nearest(dirname(path)));
/** The mode is asked too, since root may write anywhere. */
const isWritable = (path: string): boolean =>
  (statSync(path).mode & 0o222) !== 0 && attempt(() => accessSync(path, constants.W_OK) ?? true) === true;

/** The link, at `path` or above it, that leads to where `path` cannot be written. */
export function readOnlyLink(path: string): string | undefined {
  const real = realPath(path);
  if (real === path || [real, dirname(real)].map(nearest).every(isWritable)) return undefined;
  for (let each = path; each !== dirname(each); each = dirname(each)) if (isLink(each)) return each;
  return undefined;
}

export const describeLink = (link: string): string => `${link} is a link to ${realPath(link)}, which is read-only.`;

/** What to add to each read-only file that lacks some of `settings`, in that file's own format. */
export function missingFromReadOnly(draft: Draft, settings: readonly Setting[]): string[] {
  const missing = settings.filter((setting) => !draft.has(setting));
  return [...new Set(missing.map(({ file }) => file))].flatMap((file) => {
    const link = readOnlyLink(draft.pathOf(file));
    if (!link) return [];
    const sample = draft.copy();
    sample.put(file, "");
    for (const setting of missing) if (setting.file === file) sample.apply(setting, []);
    return `${describeLink(link)} Add this to the source of ${file}, then run setup again:\n\n${sample.text(file)?.trim()}\n`;
  });
}

/** Throws unless Cortex can put its own files at these paths. */
export function requireWritable(paths: readonly string[]): void {
  for (const path of paths) {
    const link = readOnlyLink(path);
    if (!link) continue;
    const fix = `Setup has to write ${path}. Link the files in that folder one by one (in home-manager, "recursive = true")`;
    throw new CortexError("config", `${describeLink(link)} ${fix}, and leave this one to setup.`);
  }
}
