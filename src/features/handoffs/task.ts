// Which task a session is on. A prompt goes on with the current task, takes up unfinished work, or starts a new task.
// Each task has a checkpoint of its own.
import { randomUUID } from "node:crypto";
import { NO_OBJECTIVE } from "../../memory/handoff-view.js";
import { defaultLine } from "../../memory/handoffs.js";
import { HANDOFFS } from "../../memory/kinds/handoff.js";
import { listRecords } from "../../memory/records.js";
import { type Handoff, type HandoffState, UNFINISHED } from "../../model/handoff.js";
import type { MemoryContext, Slot } from "../../pipeline/hook.js";
import { sharedBy, subjectOf } from "../../recall/episodes/subject.js";
import { gitPosition } from "../../scope/git.js";

/** It names prompts and replies by their ids and holds none of their text. */
export interface Task
  extends Pick<
    HandoffState,
    "request_source" | "reply_source" | "continues" | "todos" | "blockers" | "files" | "tests"
  > {
  id: string;
  /** The checkpoint or handoff that it was taken up from. */
  replaces?: string;
  /** The todos that the agent's list held when the task began, which are an earlier task's. */
  earlierTodos: string[];
  /** The todos that were completed in it. */
  done: string[];
  /** It began with a question, so the request for work may be yet to come. */
  inquiry?: boolean;
  /** It has a checkpoint, which is open or closed. */
  saved?: "open" | "closed";
  /** The last reply that reported on the work said that some is left. */
  saidUnfinished?: boolean;
  /** The last test that ran in it failed. A result that it inherited may be out of date. */
  failing?: boolean;
  /** What has happened since the last prompt. */
  turn: { resumed?: boolean; tookUp?: boolean; worked?: boolean };
}

export const TASK: Slot<Task | null> = { name: "checkpoint.task", initial: null };
/** The task before it, if that was left unfinished. */
export const LEFT_TASK: Slot<Task | null> = { name: "checkpoint.left-task", initial: null };

const MAX_OPEN = 30;
/** How much of a prompt's subject must be a handoff's, for the prompt to be about that work. */
const SHARE = 0.6;

const RESUMING = [
  String.raw`continue|go on|carry on|keep (?:going|working)|resume|pick (?:\w+ ){0,2}up|take (?:\w+ )?over|finish(?: (?:up|off))?|(?:get )?back to`,
  "(?:do|complete) (?:the rest|what(?:'s| is) left|what remains)|contin[uú]a|continuemos|sigue|sigamos|retoma|termina",
].join("|");
const RESUMES = new RegExp(
  String.raw`^\W*(?:(?:ok(?:ay)?|yes|so|now|hi|hey|please|let's|lets|can (?:you|we)|could you|por favor|vale)\W+)*(?:${RESUMING})(?![\p{L}-])|^(?:请|好的?[，,]?)?(?:继续|接着)`,
  "iu",
);
const NAMES_EARLIER_WORK =
  /\b(?:from )?where (?:we|you|i|it|\w+(?: \w+)?) (?:left off|stopped|were)\b|\bwhere were we\b|\b(?:the|that|my) (?:hand-?off|unfinished work)\W*$|\b(?:last|previous|other) session\W*$|\bdonde lo dejamos\b|上次(?:的工作)?/i;
const FILLER =
  /\b(?:yesterday|earlier|morning|today|rest|remaining|remains|left|started|work|job|por favor)\b|[的吧]/gi;

export const newTask = (earlierTodos: string[], fields: Partial<Task> = {}): Task => ({
  id: randomUUID(),
  earlierTodos,
  todos: [],
  blockers: [],
  done: [],
  files: [],
  tests: [],
  turn: {},
  ...fields,
});

/** A task that goes on from `handoff`. It points to where the objective is kept. */
export function takingUp(handoff: Handoff, earlierTodos: string[]): Task {
  const { automatic, uuid, request_source, reply_source, todos, files, tests } = handoff;
  // A checkpoint of the first release has no `task`, and holds its objective itself.
  const continues = automatic && handoff.task ? handoff.continues : uuid;
  return newTask(
    earlierTodos.filter((todo) => !todos.includes(todo)),
    { request_source, reply_source, continues, todos, files, tests, replaces: uuid, saidUnfinished: true },
  );
}

export interface OpenWork {
  /** On this branch: one's own before another's, and the latest first. */
  here: Handoff[];
  elsewhere: Handoff[];
}

/** Unfinished work, each piece once: a written handoff stands for the checkpoints that go on with it. */
export async function openWork({ ledger, scopeId, project }: MemoryContext): Promise<OpenWork> {
  const listed = await listRecords(HANDOFFS, ledger, scopeId, { statuses: UNFINISHED, limit: MAX_OPEN });
  const standsFor = (checkpoint: Handoff): Handoff =>
    listed.find(({ uuid, automatic }) => !automatic && uuid === checkpoint.continues) ?? checkpoint;
  const open = [...new Set(listed.map(standsFor))].filter(({ looks_finished }) => !looks_finished);
  if (open.length === 0) return { here: [], elsewhere: [] };
  const { branch } = await gitPosition(project.checkout);
  const isHere = (handoff: Handoff): boolean => handoff.line === defaultLine(branch) || handoff.branch === branch;
  return {
    here: open.filter(isHere).sort((a, b) => Number(!!a.from_elsewhere) - Number(!!b.from_elsewhere)),
    elsewhere: open.filter((handoff) => !isHere(handoff)),
  };
}

export interface Wish {
  /** The prompt says to go on, and with `earlier` that it means the work of another session. */
  resumes: boolean;
  earlier: boolean;
  /** What it names besides. */
  subject: Set<number>;
  /** A handoff that it asks for, as in "continue h7". */
  id?: string;
}

export function wishOf(prompt: string): Wish {
  const text = prompt.replaceAll("’", "'");
  const earlier = text.length < 300 && NAMES_EARLIER_WORK.test(text);
  const resumes = earlier || RESUMES.test(text);
  const rest = resumes ? text.replace(NAMES_EARLIER_WORK, " ").replace(RESUMES, " ").replace(FILLER, " ") : text;
  const id = resumes || /^\W*accept\b/i.test(text) ? /\bh(\d+)\b/.exec(text)?.[1] : undefined;
  return { resumes, earlier, subject: subjectOf(rest), id };
}

/** The prompt only says to go on, and its task is unfinished work that Cortex knows. */
export function onlyResumes(prompt: string, { mainState }: MemoryContext): boolean {
  const task = mainState.get(TASK);
  return !!task?.turn.resumed && (task.saved === "open" || !!task.replaces) && wishOf(prompt).subject.size === 0;
}

/** The work among `handoffs` whose subject the prompt names. */
export function namedBy({ subject, resumes }: Wish, handoffs: readonly Handoff[]): Handoff | undefined {
  const needed = resumes ? Math.max(1, subject.size / 2) : Math.max(2, subject.size * SHARE);
  const scored = handoffs.map((handoff) => {
    const { objective, next_step, todos, reply } = handoff;
    const parts = [objective !== NO_OBJECTIVE && objective, next_step, ...todos, reply?.slice(-600)];
    return { handoff, shared: sharedBy(subject, subjectOf(parts.filter(Boolean).join("\n"))) };
  });
  return scored.filter(({ shared }) => shared >= needed).sort((a, b) => b.shared - a.shared)[0]?.handoff;
}
