// Which recorded edits were made to a file, under whatever name it had at the time.
import { actionOf } from "../../memory/actions.js";
import type { EditAction } from "../../model/action.js";
import { askGit } from "../../scope/git.js";
import { byTime } from "../../store/session-sources.js";
import type { SourceRow } from "../../store/sources.js";

export const GIT_PATIENCE = { timeout: 10_000, maxBuffer: 16 * 1024 * 1024 };

export interface Edit extends EditAction {
  row: SourceRow;
}

/** `time` is no earlier than the rename. For one that git recorded, it is the time of the commit. */
export interface Rename {
  from: string;
  to: string;
  time: string;
}

/** The edits among `rows`, each once, oldest first. */
export function editsAmong(rows: readonly SourceRow[]): Edit[] {
  return [...new Map(rows.map((row) => [row.id, row])).values()].sort(byTime).flatMap((row) => {
    const action = actionOf(row);
    return action?.kind === "edit" ? [{ ...action, row }] : [];
  });
}

export const renamesAmong = (edits: readonly Edit[]): Rename[] =>
  edits.flatMap(({ path, moved_to, row }) => (moved_to ? [{ from: path, to: moved_to, time: row.occurred_at }] : []));

/** Reads `--name-status -z`, in which each commit's time in seconds comes before its files. */
function renamesIn(output = ""): Rename[] {
  return Array.from(
    output.matchAll(/(?:(\d+)\0?\n)?R\d+\0([^\0]+)\0([^\0]+)\0/g),
    ([, seconds, from = "", to = ""]) => ({
      from,
      to,
      time: new Date(seconds ? (Number(seconds) + 1) * 1000 : Date.now()).toISOString(),
    }),
  );
}

/** The renames that git knows to have led to `path`, staged or committed. */
export async function renamesInGit(root: string, path: string): Promise<Rename[]> {
  const options = ["--name-status", "-z", "-M", "--diff-filter=R", "--no-ext-diff", "--no-textconv"];
  const staged = renamesIn(await askGit(root, ["diff", "--cached", ...options], GIT_PATIENCE)).filter(
    ({ to }) => to === path,
  );
  const log = ["log", "--follow", "--no-show-signature", "--format=%ct", ...options];
  return [
    ...staged,
    ...renamesIn(await askGit(root, [...log, "--", `:(literal)${staged[0]?.from ?? path}`], GIT_PATIENCE)),
  ];
}

/** Each name that the file has had, with the time until which it had it. Its present name has no end. */
export function namesOf(path: string, renames: readonly Rename[]): Map<string, string | undefined> {
  const names = new Map<string, string | undefined>([[path, undefined]]);
  // A map visits the entries that are added on the way, so this follows a chain of renames to its start.
  for (const name of names.keys()) {
    for (const { from, to, time } of renames.toSorted((a, b) => a.time.localeCompare(b.time))) {
      if (to === name && !names.has(from)) names.set(from, time);
    }
  }
  return names;
}

/** Whether `edit` was made to the file with these `names`, and not to a later one that took over a name. */
export function isEditOf({ path, moved_to, row }: Edit, names: ReadonlyMap<string, string | undefined>): boolean {
  const holds = (name?: string): boolean =>
    name !== undefined && names.has(name) && row.occurred_at <= (names.get(name) ?? row.occurred_at);
  return holds(path) || holds(moved_to);
}
