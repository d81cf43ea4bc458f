// How an earlier episode got past an error.
import { actionOf } from "../../memory/actions.js";
import type { Ledger } from "../../memory/ledger.js";
import type { CommandAction, EditAction } from "../../model/action.js";
import { handleOf } from "../../model/fields.js";
import { actionsMentioning, sourcesOfSession } from "../../store/session-sources.js";
import type { SourceRow } from "../../store/sources.js";
import { type PublicId, publicId, type Store } from "../../store/store.js";
import { oneLine } from "../../text/clip.js";
import { unmergedBranches } from "../branches.js";
import { PROMPT_GIT_MS } from "../caveats.js";
import { branchNote } from "../hit.js";
import { listOfFiles } from "./card.js";
import { checkIn, isInlineScript, isRerun, stepsOf } from "./commands.js";
import { filesOf, hasFailed } from "./episode.js";
import { errorKey, isSpecific, literalPart } from "./errors.js";
import { gistOf } from "./replies.js";
import { sharedBy, subjectOf } from "./subject.js";
import { reportOf, turnsOf } from "./turns.js";

const MAX_FAILURES = 200;
const MAX_SESSIONS = 6;
/** A command that passes after more actions than this may pass for any reason. */
const MAX_ACTIONS_BETWEEN = 40;
/** A turn with no more actions than this was about the error. */
const SHORT_TURN = 10;

interface Step<A = CommandAction | EditAction> {
  row: SourceRow;
  action: A;
}

interface Remedy {
  failure: Step<CommandAction>;
  /** The first try that no longer had the error. */
  retry: Step<CommandAction>;
  edits: EditAction[];
  commands: string[];
  isAimed: boolean;
}

/** What an error is about, without the name of its kind or of the program that printed it. */
const namedBy = (key: string): Set<number> => subjectOf(key.replace(/^\S*:|\bmodule named\b/g, ""));
const isCommand = (step: Step): step is Step<CommandAction> => step.action.kind === "command";
const states = ({ errors }: CommandAction, key: string): boolean => errors.some((line) => errorKey(line) === key);

/** What lies between a session's last failure with this error and the next try, if that try shows it to be gone. */
function remedyIn(rows: readonly SourceRow[], key: string): Remedy | undefined {
  const steps = rows.flatMap((row) => {
    const action = actionOf(row);
    return action ? [{ row, action }] : [];
  });
  const at = steps.findLastIndex((step) => isCommand(step) && states(step.action, key));
  const failure = steps[at] as Step<CommandAction>;
  const after = steps.slice(at + 1, at + 1 + MAX_ACTIONS_BETWEEN);
  const tries = after.filter(isCommand).filter(({ action }) => isRerun(failure.action.command, action.command));
  const failedSteps = stepsOf(failure.action.command);
  const isAimed = (text: string): boolean => sharedBy(subjectOf(text), namedBy(key)) > 0;

  function remedyUpTo(retry: Step<CommandAction>): Remedy {
    const between = after.slice(0, after.indexOf(retry)).map(({ action }) => action);
    const edits = between.filter((action) => action.kind === "edit");
    const ran = between
      .flatMap((action) => (action.kind === "command" && !action.failed ? stepsOf(action.command) : []))
      .filter((step) => !checkIn(step) && !isInlineScript(step) && !isRerun(failure.action.command, step));
    const changed = stepsOf(retry.action.command).filter((step) => !failedSteps.includes(step));
    // Where a command names what the error named, as an install does, the other changes were for something else.
    const aimed = [...ran, ...changed.slice(0, -1)].filter(isAimed);
    if (aimed.length > 0)
      return {
        failure,
        retry,
        edits: edits.filter(({ path }) => isAimed(path) || edits.length === 1),
        commands: aimed,
        isAimed: true,
      };
    return { failure, retry, edits, commands: [...ran, ...changed], isAimed: false };
  }

  // The next try may fail further on. That counts only after a command that was aimed at this error.
  const next = tries[0] && remedyUpTo(tries[0]);
  const passing = tries.find(({ action }) => !hasFailed(action));
  const remedy = next?.isAimed && next.retry !== passing ? next : passing && remedyUpTo(passing);
  // With nothing changed, the failure came and went by itself.
  return remedy && filesOf(remedy.edits).length + remedy.commands.length > 0 ? remedy : undefined;
}

interface Found {
  /** The session's sources. */
  rows: readonly SourceRow[];
  key: string;
  remedy: Remedy;
}

function describeRemedy(store: Store, { rows, key, remedy }: Found, unmerged: string | undefined): string {
  const { failure, retry, edits, commands } = remedy;
  const files = filesOf(edits).map((path) => {
    const symbols = new Set(edits.flatMap((edit) => (edit.path === path ? edit.symbols : [])));
    return symbols.size > 0 ? `${path} (${[...symbols].slice(0, 3).join(", ")})` : path;
  });
  const turn = turnsOf(rows).find(({ sources }) => sources.includes(retry.row));
  const report = turn && reportOf(turn);
  const said = report ? gistOf(report.content, 300) : "";
  // A long turn's report is about its task. It is told only if it speaks of this error, or the turn did little else.
  const isShort = (turn?.sources.filter((row) => row.action).length ?? 0) <= SHORT_TURN;
  const isOfError = isShort || sharedBy(subjectOf(said), namedBy(key)) >= Math.max(2, namedBy(key).size / 2);
  const facts = {
    Changed: listOfFiles(files, 400),
    Ran: [...new Set(commands)]
      .slice(-3)
      .map((command) => `\`${oneLine(command, 140)}\``)
      .join(", "),
    Result: hasFailed(retry.action) ? "the next try no longer had this error" : "the next try passed",
    Reported: isOfError ? said : "",
  };
  const error = failure.action.errors.find((line) => errorKey(line) === key) ?? "";
  const cited = `${handleOf("source", publicId(store, failure.row))} ${failure.row.occurred_at.slice(0, 10)}`;
  return [
    `[${cited}${unmerged ? ` ${branchNote(unmerged)}` : ""}] ${oneLine(error, 200)}`,
    ...Object.entries(facts).flatMap(([name, text]) => (text ? `  ${name}: ${oneLine(text, 440)}` : [])),
  ].join("\n");
}

export interface PastError {
  /** The same whenever this earlier failure is the answer. */
  id: string;
  /** The source that the text cites. */
  source: PublicId;
  /** A cited entry for a frame. */
  text: string;
}

/**
 * What was changed the last time that one of these error lines was got past. `session` is left out, or with `since`
 * its part from that time on, because the agent still has that in its context. A change on a branch that the
 * checkout at `directory` does not contain is labelled.
 */
export async function pastError(
  ledger: Ledger,
  scopeId: string,
  lines: readonly string[],
  session: { id: string; since?: string },
  directory?: string,
): Promise<PastError | undefined> {
  const specific = lines.filter((line) => isSpecific(errorKey(line)) && literalPart(line).length >= 4);
  if (specific.length === 0) return undefined;
  const keys = [...new Set(specific.map(errorKey))];
  const found = await ledger.read(scopeId, async (db, scope): Promise<Found | undefined> => {
    if (!scope) return undefined;
    const fragments = [...new Set(specific.map(literalPart))];
    const failures = await actionsMentioning(db, scope.id, fragments, { limit: MAX_FAILURES, notInSession: session });
    const shared = new Map<string, Set<string>>();
    for (const row of failures) {
      const action = actionOf(row);
      for (const key of action?.kind === "command" ? keys.filter((each) => states(action, each)) : []) {
        shared.set(row.session_id as string, (shared.get(row.session_id as string) ?? new Set<string>()).add(key));
      }
    }
    // The sessions that met most of these lines come first, and among those the newest.
    for (const [id, met] of [...shared].sort((a, b) => b[1].size - a[1].size).slice(0, MAX_SESSIONS)) {
      const all = await sourcesOfSession(db, scope.id, id);
      const rows = id === session.id ? all.filter(({ occurred_at }) => occurred_at < (session.since ?? "")) : all;
      for (const key of met) {
        const remedy = remedyIn(rows, key);
        if (remedy) return { rows, key, remedy };
      }
    }
    return undefined;
  });
  if (!found) return undefined;
  const { store } = ledger;
  const { failure, retry } = found.remedy;
  const unmerged = await unmergedBranches(store, [{ kind: "source", row: retry.row }], directory, PROMPT_GIT_MS);
  const [branch] = unmerged.values();
  return { id: failure.row.uuid, source: publicId(store, failure.row), text: describeRemedy(store, found, branch) };
}
