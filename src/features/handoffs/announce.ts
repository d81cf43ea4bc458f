import type { Handoff } from "../../model/handoff.js";
import { receiptFor, saidOrWaiting } from "../../pipeline/context-injector.js";
import type { Effect } from "../../pipeline/effects.js";
import type { HookEvent } from "../../pipeline/events.js";
import { type MemoryContext, memoryHook, type Slot } from "../../pipeline/hook.js";
import { withMemoryToolsOnly } from "../../pipeline/host-profile.js";
import { isFromUser } from "../../pipeline/session/prompt.js";
import { changesSince } from "../../scope/git.js";
import { DAY_MS } from "../../system/time.js";
import { oneLine } from "../../text/clip.js";
import { frame } from "../../text/frame.js";
import { openWork, TASK } from "./task.js";
import { whatIsLeft } from "./unfinished.js";

/** Set at a session's first event: whether there was unfinished work then to tell it of. */
const ORIGIN: Slot<{ unfinished?: boolean } | null> = { name: "checkpoint.origin", initial: null };
/** What was delivered: the `mark` of each handoff that was told in full, or "" when others were only named. */
const ANNOUNCED: Slot<string[]> = { name: "handoffs.announced", initial: [] };

const HEADING = "Unfinished work; cortex_handoff shows, accepts or closes it";
const MAX_REPLY_BYTES = 750;

const mark = ({ uuid, revision, reply_source }: Handoff): string => [uuid, revision, reply_source].join(" ");

function few(items: readonly string[], max: number): string {
  const shown = items.slice(0, max).map((item) => oneLine(item, 100));
  return shown.join("; ") + (items.length > max ? `; ${items.length - max} more` : "");
}

/** A long reply keeps its start, and goes on from where it says what is left. */
function shortReply(reply: string): string {
  const line = reply.replace(/\s+/g, " ").trim();
  const [left] = Buffer.byteLength(line) > MAX_REPLY_BYTES ? whatIsLeft(reply) : [];
  // That sentence comes without its markup, so it is looked for by its first plain words.
  const from = left ? line.lastIndexOf(/^[\p{L} ']{1,24}/u.exec(left)?.[0] ?? left) : -1;
  if (!left || (from >= 0 && from < MAX_REPLY_BYTES / 3)) return oneLine(line, MAX_REPLY_BYTES);
  const start = oneLine(line, MAX_REPLY_BYTES / 3);
  return `${start} ${oneLine(from < 0 ? whatIsLeft(reply).join(" ") : line.slice(from), (MAX_REPLY_BYTES * 2) / 3)}`;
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
    "Last reply": shortReply(handoff.reply ?? ""),
    "It changed": few(handoff.files.toReversed(), 8),
    "Last test": test && `${test.command} (${test.result})`,
    "Commits since": few(since.commits, 3),
    "Files changed since": few(since.files, 5),
  };
  const head = [
    `h${handoff.id} on ${handoff.line}`,
    `${handoff.updated_at.slice(0, 16)}Z`,
    handoff.host && `from ${handoff.host}`,
    handoff.from_elsewhere && "left by another person or machine",
  ];
  const lines = Object.entries(facts).flatMap(([name, value]) => (value ? `${name}: ${value}` : []));
  return [head.filter(Boolean).join(", "), ...lines];
}

async function telling(shown: readonly Handoff[], more: string[], context: MemoryContext): Promise<Effect<"inject">> {
  const lines = (await Promise.all(shown.map((handoff) => describe(handoff, context)))).flat();
  return {
    type: "inject",
    priority: "high",
    receipt: {
      ...receiptFor(ANNOUNCED, shown.length > 0 ? shown.map(mark) : [""]),
      items: shown.map(({ id }) => ({ kind: "handoff", id })),
    },
    text: frame([...lines, ...more].join("\n"), HEADING),
  };
}

/** Tells a session once, at its start, of the latest unfinished work on its branch, and names the rest. */
async function opening({ session }: HookEvent, context: MemoryContext): Promise<Effect<"inject"> | undefined> {
  const { state, config } = context;
  const origin = state.get(ORIGIN);
  const due = !origin || (origin.unfinished && saidOrWaiting(state, ANNOUNCED).length === 0);
  if (session.subagent || !due) return undefined;
  state.set(ORIGIN, {});
  const oldest = Date.now() - config.handoffs.max_age_days * DAY_MS;
  const isNews = (handoff: Handoff): boolean =>
    Date.parse(handoff.updated_at) >= oldest && handoff.session_id !== session.id;
  const open = await openWork(context);
  const [here, elsewhere] = [open.here.filter(isNews), open.elsewhere.filter(isNews)];
  if (here.length + elsewhere.length === 0) return undefined;
  state.set(ORIGIN, { unfinished: true });

  // What someone wrote for the next session is told too, even if other work was cut off later.
  const written = here.find(({ automatic, from_elsewhere }) => !automatic && !from_elsewhere);
  const shown = [...new Set([here[0], written])].filter((handoff) => handoff !== undefined);
  const named = here
    .filter((handoff) => !shown.includes(handoff))
    .map(({ id, objective, from_elsewhere }) => `h${id}${from_elsewhere ? " (another's)" : ""} ${objective}`);
  const lines = [...new Set(elsewhere.map(({ line }) => line))];
  const more = [
    named.length > 0 ? `Also open on this branch: ${few(named, 3)}` : [],
    lines.length > 0 ? `Other open lines: ${few(lines, 5)}` : [],
  ];
  return telling(shown, more.flat(), context);
}

/** The unfinished work that this prompt has just taken up. */
async function takenUp(context: MemoryContext): Promise<Handoff | undefined> {
  const task = context.mainState.get(TASK);
  if (!task?.turn.tookUp) return undefined;
  const { here, elsewhere } = await openWork(context);
  return [...here, ...elsewhere].find(({ uuid }) => uuid === task.replaces);
}

export const announceHandoff = memoryHook({
  name: "handoff-announcer",
  tier: "memory",
  summary:
    "Tells a new session, or one that takes the work up, in a few lines, of unfinished work on its branch and of what changed since.",
  standsDown: withMemoryToolsOnly,
  on: {
    SessionStart: opening,
    async Message(event, context) {
      const first = await opening(event, context);
      const taken = isFromUser(event) ? await takenUp(context) : undefined;
      const told = [...saidOrWaiting(context.state, ANNOUNCED), ...(first?.receipt?.entries ?? [])];
      const asked = taken && !told.includes(mark(taken)) && (await telling([taken], [], context));
      return [first, asked].filter((effect) => !!effect);
    },
  },
});
