// An episode is one task in a session. It is worked out from the session's sources each time it is read, and is never
// stored. So a source that is purged is gone from it at once, and there is nothing to sync or to rebuild.
import { isAbsolute } from "node:path";
import { actionOf } from "../../memory/actions.js";
import type { CommandAction, EditAction } from "../../model/action.js";
import type { SourceRow } from "../../store/sources.js";
import { checkIn } from "./commands.js";
import { subjectOf } from "./subject.js";
import { followsUp, isEdit, reportOf, type Turn, turnsOf } from "./turns.js";

export interface Episode {
  session_id: string;
  /** The source that stands for the episode in a citation: its request, where that was kept. */
  first: SourceRow;
  request?: SourceRow;
  /** The reply that reports the work. Absent when the agent was interrupted or reported nothing. */
  outcome?: SourceRow;
  /** The request and its follow-ups, each with what came of it. */
  turns: Turn[];
  sources: SourceRow[];
  /** The files that were changed, those that were already there first. */
  files: string[];
  /** The tests, linters and builds that were run, each with how it ended the last time. Latest first. */
  checks: { command: string; failed: boolean }[];
  errors: string[];
  branch?: string;
  commits: { id: string; subject: string }[];
  started_at: string;
  ended_at: string;
}

const TIDIES_UP =
  /\b(?:commit|push|pr|pull request|rebase|merge|lint\w*|format\w*|typecheck|tests?|docs|diff|thanks?)\b/i;
const TAKES_BACK = /\b(?:undo|revert|roll back)\b/i;

/** A pipe or a later step hides a failure from the exit status. Then only the output tells. */
export const hasFailed = ({ command, failed, exit, errors }: CommandAction): boolean =>
  failed || !!exit || (errors.length > 0 && (exit === null || /[|;\n]/.test(command)));

/** A later turn overrules an earlier one, unless it only tidies up or only talks about the work. */
function outcomeOf(turns: readonly Turn[]): SourceRow | undefined {
  const asked = (turn: Turn): string => turn.prompt?.content ?? "";
  const main = turns.filter(
    (turn, index) =>
      index === 0 || !TIDIES_UP.test(asked(turn)) || subjectOf(asked(turn)).size > 0 || /\bstill\b/i.test(asked(turn)),
  );
  const changing = (turn: Turn): boolean => turn.sources.some(isEdit) || TAKES_BACK.test(asked(turn));
  for (const some of [main.filter(changing), turns.filter(changing), main, turns]) {
    for (const turn of some.toReversed()) {
      const report = reportOf(turn);
      if (report) return report;
    }
  }
  return undefined;
}

/** Changed files, then new ones, then deleted ones. Those outside the project, or made and deleted again, were scratch. */
export function filesOf(edits: readonly EditAction[]): string[] {
  const ops = new Map<string, EditAction["op"]>();
  for (const { path, moved_to, op } of edits) {
    const within = (name: string): boolean => name === path || name.startsWith(`${path}/`);
    const made = op === "delete" ? [...ops.keys()].filter((name) => within(name) && ops.get(name) === "write") : [];
    for (const name of made) ops.delete(name);
    const name = moved_to ?? path;
    if (made.length > 0 || isAbsolute(name)) continue;
    const earlier = ops.get(path);
    if (moved_to) ops.delete(path);
    ops.set(name, op === "delete" || earlier === undefined ? op : earlier === "delete" ? "modify" : earlier);
  }
  return ["modify", "write", "delete"].flatMap((wanted) =>
    [...ops].flatMap(([name, op]) => (op === wanted ? name : [])),
  );
}

function episodeOf(turns: Turn[]): Episode {
  const sources = turns.flatMap((turn) => turn.sources);
  const request = turns[0]?.prompt;
  const first = sources[0] as SourceRow;
  const actions = sources.flatMap((row) => actionOf(row) ?? []);
  const commands = actions.filter((action) => action.kind === "command");
  const checks = new Map<string, boolean>();
  for (const action of commands.toReversed()) {
    const check = checkIn(action.command);
    if (check && !checks.has(check)) checks.set(check, hasFailed(action));
  }
  return {
    session_id: first.session_id ?? "",
    first,
    request,
    outcome: outcomeOf(turns),
    turns,
    sources,
    files: filesOf(actions.filter((action) => action.kind === "edit")),
    checks: [...checks].map(([command, failed]) => ({ command, failed })),
    errors: [...new Set(commands.flatMap(({ errors }) => errors))],
    branch: sources.findLast((row) => row.branch)?.branch ?? undefined,
    commits: commands.flatMap(({ commits = [] }) => commits),
    started_at: first.occurred_at,
    ended_at: (sources.at(-1) as SourceRow).occurred_at,
  };
}

/** The episode that holds the turn at `index`. It reads no more of the session than that. */
export function episodeAt(turns: readonly Turn[], index: number): Episode {
  const joins = (at: number): boolean =>
    at > 0 && at < turns.length && followsUp(turns[at - 1] as Turn, turns[at] as Turn);
  let [from, to] = [index, index + 1];
  while (joins(from)) from--;
  while (joins(to)) to++;
  return episodeOf(turns.slice(from, to));
}

/** `rows` are one session's sources in the order in which they happened. */
export function episodesOf(rows: readonly SourceRow[]): Episode[] {
  const turns = turnsOf(rows);
  const episodes: Episode[] = [];
  for (let at = 0; at < turns.length; at += (episodes.at(-1) as Episode).turns.length)
    episodes.push(episodeAt(turns, at));
  return episodes;
}
