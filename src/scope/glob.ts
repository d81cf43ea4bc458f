import { USER_SCOPE } from "./id.js";

/** The literal runs between the stars. */
function runsOf(glob: string): string[] {
  const runs = [""];
  for (const [piece, escaped] of glob.matchAll(/\\([*,\\])|./gsu)) {
    if (piece === "*") runs.push("");
    else runs[runs.length - 1] += escaped ?? piece;
  }
  return runs;
}

/** Matches each run at its first occurrence. That is always enough, so no glob can cause backtracking. */
function fits(runs: readonly string[], id: string): boolean {
  const [first = "", ...middle] = runs;
  const last = middle.pop();
  if (last === undefined) return id === first;
  if (!id.startsWith(first)) return false;
  let from = first.length;
  for (const run of middle) {
    const at = id.indexOf(run, from);
    if (at < 0) return false;
    from = at + run.length;
  }
  return id.length - last.length >= from && id.endsWith(last);
}

/**
 * Whether a scope id matches any of the globs. Ids are opaque, so `*` stands for any text, `/` and `:` included, and
 * all else for itself, case and all. `\*`, `\,` and `\\` are those characters.
 */
export function scopeMatcher(globs: readonly string[]): (scopeId: string) => boolean {
  const patterns = globs.map(runsOf);
  return (scopeId) => patterns.some((runs) => fits(runs, scopeId));
}

/** Whether the globs leave out no scope at all. */
export const coversEveryScope = (globs: readonly string[]): boolean => globs.some((glob) => /^\*+$/.test(glob));

/** Splits a typed list at its commas. */
export const splitGlobs = (list: string): string[] =>
  (list.match(/(?:\\.|[^,])+/gs) ?? []).flatMap((glob) => glob.trim() || []);

/** The glob that matches this id alone. */
export const escapeGlob = (scopeId: string): string => scopeId.replace(/[*,\\]/g, "\\$&");

/** The scopes that sync may send and fetch. No glob matches the user's own. */
export function syncedScopes(globs: readonly string[]): (scopeId: string) => boolean {
  const matches = scopeMatcher(globs);
  return (scopeId) => scopeId !== USER_SCOPE && matches(scopeId);
}
