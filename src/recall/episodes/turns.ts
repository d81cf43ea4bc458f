// A session as turns, and which of them go on with the task of the turn before.
import { actionOf } from "../../memory/actions.js";
import type { SourceRow } from "../../store/sources.js";
import { announcesMore, isNarration } from "./replies.js";
import { sharedBy, subjectOf } from "./subject.js";

/** A prompt and all that happened until the next one. Only a session's first turn can lack the prompt. */
export interface Turn {
  prompt?: SourceRow;
  sources: SourceRow[];
}

/** After a pause this long, a prompt that names anything starts a new task. */
const PAUSE_MS = 4 * 3_600_000;
/** A prompt that names more things than this is a task of its own, whatever it shares with the last. */
const MAX_FOLLOW_UP_TERMS = 12;

const MOVES_ON =
  /\b(?:unrelated|separately|(?:new|next|another|different|other) (?:task|topic|thing|question|issue|bug))\b|(?:^|[.,!] *|^ok(?:ay)? )(?:now|next)\b/i;
export const REACTS =
  /^\W*(?:(?:ok(?:ay)?|hmm+|thanks|good|great)\W+)?(?:yes|yeah|yep|no(?=\s*[,.!-]| (?:i|not|don't|just|use|the)\b)|nope|but|wait|actually|instead|still|same|that|that's|it|it's|go with|option|undo|revert)\b|\b(?:instead|still (?:fail|broken|get|see|happen|doesn|not))/i;
/** A reply that only reports a commit or a push. */
const REPORTS_ROUTINE =
  /^\W*(?:done\W+)?(?:i(?:'ve| have)? )?(?:committed|pushed|merged|rebased|(?:opened|created) (?:the |a )?(?:pr|pull request|commit))\b/i;

const isPrompt = (row: SourceRow): boolean => row.author === "user" && row.action === null;
const isReply = (row: SourceRow): boolean => row.author === "assistant" && row.action === null;
export const isEdit = (row: SourceRow): boolean => actionOf(row)?.kind === "edit";

/** `rows` are one session's sources in the order in which they happened. */
export function turnsOf(rows: readonly SourceRow[]): Turn[] {
  const turns: Turn[] = [];
  for (const row of rows) {
    if (isPrompt(row)) turns.push({ prompt: row, sources: [row] });
    else if (turns.length === 0) turns.push({ sources: [row] });
    else turns.at(-1)?.sources.push(row);
  }
  return turns;
}

/**
 * The reply with which the agent ended a turn, unless that reports nothing. A transcript also has what was said on the
 * way, which a hook never sees, so that is not used: a live and an imported session must give the same answer.
 */
export function reportOf({ sources }: Turn): SourceRow | undefined {
  const replies = sources.filter(isReply);
  const last = replies.at(-1);
  if (!last || (last !== sources.at(-1) && announcesMore(last.content))) return undefined;
  const reports = (row: SourceRow): boolean => !isNarration(row.content);
  const isOfWork = (row: SourceRow): boolean => !REPORTS_ROUTINE.test(row.content) && reports(row);
  if (isOfWork(last)) return last;
  // A session's second "commit this" or "run the tests" is not stored again, so its reply lands in the turn that did
  // the work, after the report.
  const since = sources.slice(sources.findLastIndex(isEdit) + 1).filter(isReply);
  return since.findLast((row) => isOfWork(row) && !announcesMore(row.content)) ?? (reports(last) ? last : undefined);
}

/** Whether `turn` goes on with the task of the turn `before` it. In doubt it does not: a card tells one outcome. */
export function followsUp(before: Turn, turn: Turn): boolean {
  const prompt = turn.prompt as SourceRow;
  const subject = subjectOf(prompt.content);
  if (subject.size === 0) return true;
  const pause = Date.parse(prompt.occurred_at) - Date.parse((before.sources.at(-1) as SourceRow).occurred_at);
  if (pause > PAUSE_MS || MOVES_ON.test(prompt.content.slice(0, 200))) return false;
  if (
    REACTS.test(prompt.content.slice(0, 80)) &&
    (subject.size <= MAX_FOLLOW_UP_TERMS || /\bstill\b/i.test(prompt.content.slice(0, 80)))
  )
    return true;
  if (subject.size > MAX_FOLLOW_UP_TERMS) return false;
  const reply = before.sources.findLast(isReply)?.content ?? "";
  const shared = sharedBy(subject, new Set([...subjectOf(before.prompt?.content ?? ""), ...subjectOf(reply)]));
  // The agent asked before it changed anything, and this takes up one of its words.
  if (shared > 0 && /[?？]\W*$/.test(reply.slice(-10)) && !before.sources.some(isEdit)) return true;
  const pointsBack = /\b(?:it|that|this|them|those|there|too|as well)\W*$|^\W*(?:also|and)\b/i.test(prompt.content);
  return shared >= subject.size * (pointsBack ? 0.5 : 0.6);
}
