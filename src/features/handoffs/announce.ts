import { defaultLine } from "../../memory/handoffs.js";
import { HANDOFFS } from "../../memory/kinds/handoff.js";
import { listRecords } from "../../memory/records.js";
import { type Handoff, UNFINISHED } from "../../model/handoff.js";
import { receiptFor, saidOrWaiting } from "../../pipeline/context-injector.js";
import type { Effect } from "../../pipeline/effects.js";
import type { HookEvent } from "../../pipeline/events.js";
import { type MemoryContext, memoryHook, type Slot } from "../../pipeline/hook.js";
import { withMemoryToolsOnly } from "../../pipeline/host-profile.js";
import { changesSince, gitPosition } from "../../scope/git.js";
import { DAY_MS } from "../../system/time.js";
import { oneLine } from "../../text/clip.js";
import { frame } from "../../text/frame.js";

/** When the session began, and whether there was unfinished work then to tell it of. */
export const ORIGIN: Slot<{ started_at: string; unfinished?: boolean } | null> = {
  name: "checkpoint.origin",
  initial: null,
};
/** Once the announcement is delivered: the objective that it named, or "" when it named only other branches. */
export const ANNOUNCED: Slot<string[]> = { name: "handoffs.announced", initial: [] };

function few(items: readonly string[], max: number): string {
  const shown = items.slice(0, max).map((item) => oneLine(item, 100));
  return shown.join("; ") + (items.length > max ? `; ${items.length - max} more` : "");
}

async function describe(handoff: Handoff, { project }: MemoryContext): Promise<string[]> {
  const since = await changesSince(project.checkout, handoff.commit, handoff.updated_at);
  const test = handoff.tests.at(-1);
  const facts = {
    Objective: oneLine(handoff.objective, 300),
    "Open todos": few(handoff.todos, 6),
    "Next step": oneLine(handoff.next_step ?? "", 200),
    Blockers: few(handoff.blockers, 3),
    Question: handoff.status === "asked" && oneLine(handoff.note ?? "", 200),
    "It changed": few(handoff.files.toReversed(), 5),
    "Last test": test && `${test.command} (${test.result})`,
    "Commits since": few(since.commits, 3),
    "Files changed since": few(since.files, 5),
  };
  const head = `h${handoff.id} on ${handoff.line}, ${handoff.updated_at.slice(0, 16)}Z${handoff.host ? `, from ${handoff.host}` : ""}`;
  return [head, ...Object.entries(facts).flatMap(([name, value]) => (value ? `${name}: ${value}` : []))];
}

async function announce({ session }: HookEvent, context: MemoryContext): Promise<Effect<"inject"> | undefined> {
  const { ledger, scopeId, state, config, project } = context;
  const origin = state.get(ORIGIN);
  const due = !origin || (origin.unfinished && saidOrWaiting(state, ANNOUNCED).length === 0);
  if (session.subagent || !due) return undefined;
  const started_at = origin?.started_at ?? new Date().toISOString();
  state.set(ORIGIN, { started_at });
  const oldest = Date.now() - config.handoffs.max_age_days * DAY_MS;
  const open = (await listRecords(HANDOFFS, ledger, scopeId, { statuses: UNFINISHED, limit: 20 })).filter(
    (handoff) => Date.parse(handoff.updated_at) >= oldest && handoff.session_id !== session.id,
  );
  if (open.length === 0) return undefined;
  state.set(ORIGIN, { started_at, unfinished: true });

  const { branch } = await gitPosition(project.checkout);
  const here = open.filter((handoff) => handoff.line === defaultLine(branch) || handoff.branch === branch);
  // What someone wrote for the next session comes first; a later checkpoint says how far the work got after it.
  const written = here.find(({ automatic }) => !automatic);
  const shown = [...new Set([written, here[0]])].filter((handoff) => handoff !== undefined);
  const lines = (await Promise.all(shown.map((handoff) => describe(handoff, context)))).flat();
  const others = [...new Set(open.map(({ line }) => line))].filter(
    (line) => !shown.some((handoff) => handoff.line === line),
  );
  if (others.length > 0) lines.push(`Other open lines: ${few(others, 5)}`);
  return {
    type: "inject",
    priority: "high",
    receipt: receiptFor(ANNOUNCED, [shown[0]?.objective ?? ""]),
    text: frame(lines.join("\n"), "Unfinished work; cortex_handoff shows, accepts or closes it"),
  };
}

export const announceHandoff = memoryHook({
  name: "handoff-announcer",
  tier: "memory",
  summary:
    "Tells a new session, in a few lines, of unfinished work on its branch and of what changed in the repository since.",
  standsDown: withMemoryToolsOnly,
  on: { SessionStart: announce, Message: announce },
});
