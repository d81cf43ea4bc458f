import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { Ledger } from "../../memory/ledger.js";
import { foldersOf } from "../../memory/scopes.js";
import { type Visitors, visitorsOf } from "../../memory/visits.js";
import type { Authorship, Why } from "../../model/episode.js";
import { label } from "../../model/fields.js";
import { askGit } from "../../scope/git.js";
import { actionsMentioning } from "../../store/session-sources.js";
import { publicId } from "../../store/store.js";
import { CortexError } from "../../system/errors.js";
import { oneLine } from "../../text/clip.js";
import { splitLines } from "../citations/code.js";
import { citedPathOf, pathWithin, readProjectFile, stateOf } from "../citations/files.js";
import type { Episode } from "../episodes/episode.js";
import { episodesHolding } from "../episodes/read.js";
import { gistOf } from "../episodes/replies.js";
import { viewOf } from "../episodes/sessions.js";
import { reportOf } from "../episodes/turns.js";
import { authorOf, type Prints, printsOf } from "./line.js";
import { type Edit, editsAmong, GIT_PATIENCE, isEditOf, namesOf, renamesAmong, renamesInGit } from "./names.js";

const PLACE = /^(.+?)(?:(?::L?|#L)(\d+)(?:[:-]L?\d+)?)?$/is;
const MAX_EDITS = 5000;
/** Of a file that git cannot follow, this many of the longest lines are looked for under other names. */
const SAMPLE = 12;

export interface WhyRequest {
  /** `PATH` or `PATH:LINE`. The path is absolute, or relative to `from`. */
  place: string;
  /** The working tree. Default: a folder of this machine in which the scope has been used. */
  root?: string;
  /** Default: `root`. */
  from?: string;
  /** How many episodes at most. */
  limit?: number;
}

type FindEdits = (texts: readonly string[]) => Promise<Edit[]>;

/** Finds the scope's edits, oldest first. A session in a plain folder named the repository's files from that folder. */
function editFinder(ledger: Ledger, scopeId: string, visitors: readonly Visitors[]): FindEdits {
  const editsIn = (within: string, texts: readonly string[]): Promise<Edit[]> =>
    ledger.read(within, async (db, scope) =>
      scope ? editsAmong(await actionsMentioning(db, scope.id, texts, { limit: MAX_EDITS })) : [],
    );
  return async (texts) => {
    const edits = await editsIn(scopeId, texts);
    if (visitors.length === 0) return edits;
    for (const { scope_id, path } of visitors) {
      const inside = (name?: string): string | undefined =>
        name?.startsWith(`${path}/`) ? name.slice(path.length + 1) : undefined;
      for (const edit of await editsIn(scope_id, texts)) {
        const own = inside(edit.path);
        if (own) edits.push({ ...edit, path: own, moved_to: inside(edit.moved_to) });
      }
    }
    return edits.sort((a, b) => a.row.occurred_at.localeCompare(b.row.occurred_at));
  };
}

/** None for a file that is gone, binary or too large. */
function printsAt(root: string, path: string): Prints {
  try {
    return printsOf(splitLines(readProjectFile(root, path).text));
  } catch {
    return [];
  }
}

/** Files that are gone, and most of whose recorded lines are in this one: it was renamed without git or an agent. */
async function formerFiles(root: string, file: Prints, find: FindEdits): Promise<string[]> {
  const sample = file.toSorted((a, b) => b.text.trim().length - a.text.trim().length).slice(0, SAMPLE);
  if (sample.length === 0) return [];
  const here = new Set(file.map(({ print }) => print));
  const edits = await find(sample.map(({ print }) => print));
  const isMostlyHere = ({ added }: Edit): boolean =>
    added.filter((print) => here.has(print)).length >= Math.max(3, 0.6 * added.length, 0.3 * here.size);
  return edits.filter((edit) => isMostlyHere(edit) && !existsSync(resolve(root, edit.path))).map((edit) => edit.path);
}

async function editsOfFile(
  root: string | undefined,
  path: string,
  find: FindEdits,
): Promise<{ edits: Edit[]; isOfThisFile: (edit: Edit) => boolean }> {
  const recorded = renamesAmong(await find(["moved_to"]));
  const renames = [...recorded];
  // An agent's rename that is not committed yet hides the older ones from git, so git is asked about each name.
  for (const name of root ? namesOf(path, recorded).keys() : [])
    renames.push(...(await renamesInGit(root as string, name)));
  const exists = root !== undefined && existsSync(resolve(root, path));
  if (exists && !renames.some(({ to }) => to === path)) {
    const former = await formerFiles(root, printsAt(root, path), find);
    renames.push(...former.map((from) => ({ from, to: path, time: new Date().toISOString() })));
  }
  const names = namesOf(path, renames);
  // If a file moved away from this path and another was made in its place, the earlier edits went with the first.
  const last = recorded.findLast(({ from, to }) => from === path || to === path);
  const since = exists && last?.from === path && !names.has(last.to) ? last.time : "";
  const isOfThisFile = (edit: Edit): boolean => edit.row.occurred_at > since && isEditOf(edit, names);
  return { edits: (await find([...names.keys()])).filter(isOfThisFile), isOfThisFile };
}

/** The commit that brought a line in, with the end of its second. `undefined` for a line that is not committed. */
async function blame(root: string, path: string, line: number): Promise<{ commit: string; time: number } | undefined> {
  const args = ["blame", "--porcelain", "--no-textconv", "-w", "-M", "-C", `-L${line},${line}`, "--", path];
  const [, commit, seconds] =
    /^(?!0{40})([\da-f]+) .*?^committer-time (\d+)$/ms.exec((await askGit(root, args, GIT_PATIENCE)) ?? "") ?? [];
  return commit ? { commit, time: (Number(seconds) + 1) * 1000 } : undefined;
}

async function editsOfLine(root: string, path: string, line: number, find: FindEdits): Promise<Edit[]> {
  if (!stateOf(root, path)) throw new CortexError("not_found", `there is no file ${path}`);
  const lines = splitLines(readProjectFile(root, path, "read").text);
  if (line < 1 || line > lines.length) throw new CortexError("validation", `${path} has lines 1 to ${lines.length}`);
  const file = printsOf(lines);
  const { isOfThisFile } = await editsOfFile(root, path, find);

  async function authorAt(index: number): Promise<Edit | undefined> {
    const { print, number } = file[index] ?? {};
    if (!print || !number) return undefined;
    const [edits, origin] = await Promise.all([find([print]), blame(root, path, number)]);
    return authorOf({
      file,
      index,
      edits,
      isOfThisFile,
      isStillIn: (other) => printsAt(root, other).some((each) => each.print === print),
      isOlderThan: ({ row }) =>
        !!origin && (origin.commit === row.commit_id || origin.time <= Date.parse(row.occurred_at)),
    });
  }

  const index = file.findIndex(({ number }) => number >= line);
  const author = await authorAt(index);
  // A blank line or a lone bracket has no fingerprint. It is known only between two lines of one edit.
  const isKnown = file[index]?.number === line || (await authorAt(index - 1))?.row.id === author?.row.id;
  return author && isKnown ? [author] : [];
}

function authorship(ledger: Ledger, episode: Episode, { row, path }: Edit): Authorship {
  const turn = episode.turns.find(({ sources }) => sources.some(({ id }) => id === row.id));
  const report = (turn && reportOf(turn)) ?? episode.outcome;
  return {
    ...viewOf(ledger.store, episode),
    edit_id: publicId(ledger.store, row),
    edited_at: row.occurred_at,
    path,
    ...(turn?.prompt && turn.prompt !== episode.request && { follow_up: oneLine(turn.prompt.content, 300) }),
    reason: report ? gistOf(report.content, 600) : "",
  };
}

/** The episode that wrote a line, or those that changed a file. None when that is not known. */
export async function why(ledger: Ledger, scopeId: string, request: WhyRequest): Promise<Why> {
  const [, typed, number] = (label(4096).safeParse(request.place).success && PLACE.exec(request.place.trim())) || [];
  if (!typed) throw new CortexError("validation", "write PATH or PATH:LINE, such as src/app.ts:42");
  const line = number === undefined ? undefined : Number(number);
  // The team server has no working tree, and must not read its own disk for a caller.
  const folders = request.root ? [request.root] : ledger.store.ids === "uuid" ? [] : await foldersOf(ledger, scopeId);
  const root = folders.find((folder) => pathWithin(folder, typed) && stateOf(folder, typed)) ?? folders[0];
  const absolute = resolve(request.from ?? root ?? "/", typed);
  const path = (root && citedPathOf(root, absolute)) ?? pathWithin(root ?? "/", absolute);
  if (path === undefined) throw new CortexError("validation", `${typed} is outside the project (${root})`);
  if (root && existsSync(absolute) && !stateOf(root, path))
    throw new CortexError("validation", `${typed} is not a file`);
  if (line !== undefined && !root) {
    throw new CortexError(
      "validation",
      "a line can be traced only on a machine that has the project; leave it out to ask about the file",
    );
  }

  const find = editFinder(ledger, scopeId, await visitorsOf(ledger, scopeId));
  const edits =
    root && line !== undefined
      ? await editsOfLine(root, path, line, find)
      : (await editsOfFile(root, path, find)).edits;
  const sessions = await ledger.read(scopeId, async (db) => {
    const found: Authorship[] = [];
    const covered = new Set<number>();
    for (const edit of edits.toReversed()) {
      if (found.length >= (request.limit ?? 10)) break;
      const episode = covered.has(edit.row.id) ? undefined : (await episodesHolding(db, [edit.row])).get(edit.row.id);
      if (!episode) continue;
      for (const { id } of episode.sources) covered.add(id);
      // Later edits of an episode are often repairs, so the first one stands for it, unless a follow-up overruled that.
      const decisive = episode.turns.find(({ sources }) => sources.some((row) => row === episode.outcome));
      const firstIn = (rows: Episode["sources"] = []): Edit | undefined =>
        edits.find(({ row }) => rows.some(({ id }) => id === row.id));
      found.push(authorship(ledger, episode, firstIn(decisive?.sources) ?? firstIn(episode.sources) ?? edit));
    }
    return found;
  });
  return { path, ...(line !== undefined && { line }), sessions };
}
