// The delegated tasks of a conversation, on every host. A task goes from `queued` (only if Cortex runs it in the
// background) to `running`, and ends `completed`, `failed` or `cancelled`. One that is heard from again runs again.

import type { HookEvent } from "../../pipeline/events.js";
import type { Hook, HookContext, SessionState, Slot } from "../../pipeline/hook.js";
import { withoutAgents } from "../../pipeline/host-profile.js";
import { clipBytes } from "../../text/clip.js";
import { stripInjected } from "../../text/frame.js";
import { redact } from "../../text/redact.js";
import { workerFor } from "../agents/roles.js";
import { BACKGROUND_TOOL, categoryOf, type TaskCall } from "./task-request.js";

export interface Task {
  callId: string;
  tool: string;
  /** Known once the sub-agent starts or the call returns. */
  subagent?: string;
  /** The sub-agent that delegated it; absent for the user's conversation. */
  parent?: string;
  agent?: string;
  description: string;
  /** The start of its prompt. */
  about: string;
  /** 1 for a task of the user's conversation. */
  depth: number;
  /** The call has returned while the sub-agent works on. */
  background?: boolean;
  status: "queued" | "running" | "completed" | "failed" | "cancelled";
  askedAt: number;
  /** When it was last heard of, and what it did then. Absent while it waits for its turn. */
  activeAt?: number;
  doing?: string;
  /** The start of its last reply, or its error. */
  result?: string;
  /** It counts as failed only because no event told of its end. */
  lost?: boolean;
  /** It needs no notice: a tool call returned its result, or it was cancelled. */
  told?: boolean;
}

/** In `mainState`, oldest first. */
export const TASKS: Slot<Task[]> = { name: "tasks", initial: [], holds: ["replies"] };

/** What cannot be stored of a task that Cortex runs in the background. It lasts from queueing to the task's end. */
export interface Run {
  conversation: string;
  start(): void;
  finish(): void;
  finished: Promise<void>;
}

/** By sub-agent. A restart of the runtime empties it. */
export const RUNS = new Map<string, Run>();

const MAX_TASKS = 100;
const MAX_RESULT_BYTES = 1000;

const excerpt = (text: string, maxBytes: number): string => clipBytes(redact(stripInjected(text)).trim(), maxBytes);

export const resultOf = (text: string): string => excerpt(text, MAX_RESULT_BYTES);

export const isUnfinished = ({ status }: Task): boolean => status === "queued" || status === "running";

export const hasRun = (task: Task | undefined): task is Task & { subagent: string } =>
  task?.subagent !== undefined && RUNS.has(task.subagent);

/** Unfinished, and only an event from the host could still end it. */
const awaitsEvent = (task: Task): boolean => isUnfinished(task) && !hasRun(task);

export const taskOf = (mainState: SessionState, subagent: string | undefined): Task | undefined =>
  subagent === undefined ? undefined : mainState.get(TASKS).findLast((task) => task.subagent === subagent);

export function updateTasks(
  mainState: SessionState,
  changed: readonly (Task | undefined)[],
  change: Partial<Task>,
): void {
  if (!changed.some(Boolean)) return;
  mainState.set(
    TASKS,
    mainState.get(TASKS).map((task) => (changed.includes(task) ? { ...task, ...change } : task)),
  );
}

function resumedBy({ args }: TaskCall, mainState: SessionState): Task | undefined {
  const id = args.task_id ?? args.sessionID;
  return typeof id === "string" ? taskOf(mainState, id) : undefined;
}

/** The agent that a call should run: its category's worker, the one that it names, or the one that it resumes. */
export function targetOf(call: TaskCall, { config, mainState }: HookContext): string | undefined {
  const category = categoryOf(call);
  return category ? workerFor(config, category) : (call.agent ?? resumedBy(call, mainState)?.agent);
}

function forget(mainState: SessionState, stale: (task: Task) => boolean): void {
  const kept = mainState.get(TASKS).filter((task) => !stale(task));
  if (kept.length < mainState.get(TASKS).length) mainState.set(TASKS, kept);
}

/** Replaces the earlier task of a sub-agent that is resumed, and drops the oldest tasks past the limit. */
export function addTask(mainState: SessionState, request: Omit<Task, "depth" | "status" | "askedAt">): Task {
  const { tool, subagent, parent, description, about } = request;
  const task: Task = {
    ...request,
    description: excerpt(description, 80),
    about: excerpt(about, 400),
    depth: parent ? (taskOf(mainState, parent)?.depth ?? 1) + 1 : 1,
    status: tool === BACKGROUND_TOOL ? "queued" : "running",
    askedAt: Date.now(),
  };
  const others = mainState.get(TASKS).filter((known) => !subagent || known.subagent !== subagent);
  mainState.set(TASKS, [...others.filter((known, at) => hasRun(known) || others.length - at < MAX_TASKS), task]);
  return task;
}

function begin(call: TaskCall, parent: string | undefined, context: HookContext): void {
  const resumed = resumedBy(call, context.mainState);
  // A background task cannot be resumed before it has ended, and the attempt must not replace its record.
  if (hasRun(resumed)) return;
  addTask(context.mainState, {
    callId: call.id,
    tool: call.name,
    subagent: resumed?.subagent,
    parent,
    agent: targetOf(call, context),
    description: call.description ?? call.prompt,
    about: call.prompt,
  });
}

const unstarted = (mainState: SessionState): Task[] =>
  mainState.get(TASKS).filter((task) => task.status === "running" && !task.subagent);

/**
 * Notes a sub-agent's activity on its task. A host says which call a sub-agent answers only when that call returns,
 * so a new sub-agent is assumed to have the oldest waiting task for its agent.
 */
function heardFrom(
  { session: { subagent, agent } }: HookEvent,
  { mainState }: HookContext,
  change: Partial<Task> = {},
): void {
  if (!subagent) return;
  const waiting = unstarted(mainState);
  const task = taskOf(mainState, subagent) ?? waiting.find((each) => each.agent === agent) ?? waiting[0];
  updateTasks(mainState, [task], { subagent, activeAt: Date.now(), lost: undefined, ...change });
}

function returned({ call, failed, subagent }: HookEvent<"PostToolUse">, { mainState }: HookContext): void {
  const taskOfCall = () => mainState.get(TASKS).findLast(({ callId }) => callId === call.id);
  const asked = taskOfCall();
  if (!asked || hasRun(asked) || call.kind !== "task") return;
  // If `heardFrom` matched this call with the wrong sub-agent, swap the request with that of the right sub-agent's
  // task. If the right sub-agent has not started, swap it with a task that has no sub-agent yet.
  const free = subagent && asked.subagent ? unstarted(mainState)[0] : undefined;
  const assumed = taskOf(mainState, subagent) ?? free;
  if (assumed && assumed !== asked) {
    const request = ({ callId, tool, description, about }: Task): Partial<Task> => ({
      callId,
      tool,
      description,
      about,
    });
    updateTasks(mainState, [assumed], request(asked));
    updateTasks(mainState, [asked], request(assumed));
  }
  const task = taskOfCall();
  const background = !failed && (call.background ?? task?.status === "running");
  const ended = { status: failed ? "failed" : "completed", told: true } as const;
  updateTasks(mainState, [task], { subagent: subagent ?? task?.subagent, ...(background ? { background } : ended) });
}

/**
 * A call that the host refused, or a sub-agent that it lost, sends no event of its end. So when the conversation
 * stops, its foreground tasks are over, and so are all others if the host counts no task in the background.
 */
function closeLost(backgroundTasks: number | undefined, { mainState }: HookContext): void {
  forget(mainState, (task) => awaitsEvent(task) && !task.background && !task.parent);
  const lost = backgroundTasks === 0 ? mainState.get(TASKS).filter(awaitsEvent) : [];
  updateTasks(mainState, lost, { status: "failed", lost: true, result: "It ended without a reply." });
}

export const taskTracker: Hook = {
  name: "task-tracker",
  tier: "memory",
  summary: "Follows a session's delegated tasks, for the caps on them, their notices and the workers' notes.",
  // After every guard, so that a refused call is not counted, and before the hooks that read the list.
  stage: "rewrite",
  required: true,
  standsDown: withoutAgents,
  on: {
    SessionStart(event, context) {
      if (event.session.subagent) heardFrom(event, context, { status: "running" });
      else forget(context.mainState, awaitsEvent);
    },
    Params: (event, context) => heardFrom(event, context, { status: "running", doing: "waiting for the model" }),
    PreToolUse(event, context) {
      heardFrom(event, context, { status: "running", doing: `running ${event.call.name.slice(0, 80)}` });
      if (event.call.kind === "task") begin(event.call, event.session.subagent, context);
    },
    PostToolUse(event, context) {
      heardFrom(event, context, { doing: "waiting for the model" });
      returned(event, context);
    },
    ModelError(event, context) {
      if (!event.retrying) heardFrom(event, context, { status: "failed", result: resultOf(event.message) });
    },
    Stop(event, context) {
      const { session, reply, aborted, backgroundTasks } = event;
      if (!session.subagent) return closeLost(backgroundTasks, context);
      if (aborted) heardFrom(event, context, { status: "cancelled", told: true });
      else if (taskOf(context.mainState, session.subagent)?.status !== "failed") {
        heardFrom(event, context, { result: resultOf(reply) });
      }
    },
    SessionEnd({ session }, { mainState }) {
      const task = taskOf(mainState, session.subagent);
      if (task && isUnfinished(task)) updateTasks(mainState, [task], { status: "completed" });
    },
  },
};
