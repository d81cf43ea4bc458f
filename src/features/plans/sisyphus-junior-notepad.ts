import { appendRedacted, listSources } from "../../memory/sources.js";
import type { Session } from "../../pipeline/events.js";
import { type Hook, type HookContext, write } from "../../pipeline/hook.js";
import { withoutAgents } from "../../pipeline/host-profile.js";
import { openTodos } from "../../pipeline/session/tracker.js";
import { sha256 } from "../../scope/id.js";
import { clipBytes } from "../../text/clip.js";
import { frame, stripInjected } from "../../text/frame.js";
import { isWhollyHidden, redact } from "../../text/redact.js";
import { ROLE } from "../agents/roles.js";
import { taskOf } from "../delegation/tasks.js";
import { ACTIVE_PLAN, roleAt } from "./active-plan.js";

const MAX_NOTE_BYTES = 1500;
const MAX_GIVEN_BYTES = 4000;
const MAX_LATEST = 20;
const MAX_RELATED = 3;
const NOTES_HEADING = /^[ \t#*_]*notes[*_]*(?::[*_]*|[ \t]*\r?$)/im;

/** The `session_id` of the notes. It names the plan, if there is one, so that a later session finds them too. */
function notepadOf({ id }: Session, { mainState }: HookContext): string {
  const plan = mainState.get(ACTIVE_PLAN);
  return clipBytes(plan ? `plan:${plan.name}` : `workers:${id}`, 256);
}

const isWorker = (session: Session, context: HookContext): boolean =>
  session.subagent !== undefined && roleAt(session, context) === ROLE.worker;

/** What follows "Notes:", or without that heading the whole report. */
function noteOf(reply: string): string {
  const report = redact(stripInjected(reply));
  const heading = NOTES_HEADING.exec(report);
  const note = (heading ? report.slice(heading.index + heading[0].length) : report).trim();
  return /^(none|n\/a)\.?$/i.test(note) ? "" : clipBytes(note, MAX_NOTE_BYTES);
}

async function notesFor(session: Session, context: HookContext): Promise<string[]> {
  const { ledger, recall, scopeId, mainState } = context;
  if (scopeId === undefined) return [];
  const query = taskOf(mainState, session.subagent)?.about;
  const [latest, found] = await Promise.all([
    listSources(ledger, scopeId, { limit: MAX_LATEST, sessionId: notepadOf(session, context) }),
    query ? recall.search(ledger, { scope_id: scopeId, query, kind: "source", limit: 30 }) : undefined,
  ]);
  const related = (found?.hits ?? []).filter(({ author }) => author === ROLE.worker.name).slice(0, MAX_RELATED);
  const notes = new Map([
    ...related.map(
      ({ source_id, time, content }) => [source_id, `[${source_id}, ${time.slice(0, 10)}] ${content}`] as const,
    ),
    ...latest.map(
      ({ source_id, occurred_at, content }) =>
        [source_id, `[${source_id}, ${occurred_at.slice(0, 10)}] ${content}`] as const,
    ),
  ]);
  // The notes take at most half of the event's budget, so that the injector never cuts off the end of their frame.
  let left = Math.min(MAX_GIVEN_BYTES, context.config.injection.max_bytes / 2);
  return [...notes.values()].filter((note) => {
    const fits = Buffer.byteLength(note) < left;
    if (fits) left -= Buffer.byteLength(note) + 1;
    return fits;
  });
}

export const sisyphusJuniorNotepad: Hook = {
  name: "sisyphus-junior-notepad",
  tier: "core",
  summary:
    "Keeps the notes in each worker's report as a source in the scope, and gives the next worker the plan's latest notes and older ones that match its task.",
  needs: ["SessionStart", "Stop"],
  standsDown: withoutAgents,
  on: {
    async SessionStart({ session }, context) {
      if (!isWorker(session, context)) return undefined;
      const plan = context.mainState.get(ACTIVE_PLAN);
      const notes = await notesFor(session, context);
      const parts = [
        plan && `Your task is one item of the plan ${plan.path}. Do only that item, and leave the plan file as it is.`,
        notes.length > 0 && frame(notes.join("\n"), "Notes of earlier workers"),
      ];
      return { type: "inject", text: parts.filter(Boolean).join("\n"), once: "notepad" };
    },
    Stop({ session, reply, aborted }, context) {
      const { ledger, scopeId, keeps } = context;
      if (!isWorker(session, context) || aborted || !keeps.replies || scopeId === undefined) return;
      // With open todos the worker is sent back, and this is not yet its report.
      if (openTodos(context.state).length > 0 && !NOTES_HEADING.test(reply)) return;
      const content = noteOf(reply);
      if (content === "" || isWhollyHidden(content)) return;
      const session_id = notepadOf(session, context);
      const source_id = `note:${sha256(`${session_id}\n${content}`).slice(0, 16)}`;
      const source = { source_id, content, session_id, author: ROLE.worker.name };
      return write(() => ledger.write(scopeId, (scope) => appendRedacted(scope, [source])));
    },
  },
};
