// The delegated tasks of a conversation, as far as its events show them.

import type { HookEvent, ToolCall } from "../../pipeline/events.js";
import type { Hook, HookContext, SessionState, Slot } from "../../pipeline/hook.js";
import { clipBytes } from "../../text/clip.js";
import { stripInjected } from "../../text/frame.js";
import { redact } from "../../text/redact.js";
import { workerFor } from "../agents/roles.js";
import { categoryOf, type TaskCall } from "./task-request.js";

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
  status: "running" | "completed" | "failed" | "cancelled";
  askedAt: number;
  /** When it was last heard of, and what it did then. Absent while it waits for its turn. */
  activeAt?: number;
  doing?: string;
  /** The start of its last reply, or its error. */
  result?: string;
  /** The parent has had the result. */
  told?: boolean;
  /** When the parent last heard of its silence. */
  reportedAt?: number;
}

/** In `mainState`, oldest first. */
export const TASKS: Slot<Task[]> = { name: "tasks", initial: [] };

const MAX_TASKS = 100;
const HANDOVER_MS = 10_000;
const MAX_RESULT_BYTES = 1000;

const excerpt = (text: string, maxBytes: number): string => clipBytes(redact(stripInjected(text)).trim(), maxBytes);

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
  const tasks = mainState.get(TASKS);
  if (tasks.some(stale))
    mainState.set(
      TASKS,
      tasks.filter((task) => !stale(task)),
    );
}

function begin(call: TaskCall, parent: string | undefined, context: HookContext): void {
  const { mainState } = context;
  const resumed = resumedBy(call, mainState);
  const task: Task = {
    callId: call.id,
    tool: call.name,
    subagent: resumed?.subagent,
    parent,
    agent: targetOf(call, context),
    description: excerpt(call.description ?? call.prompt, 80),
    about: excerpt(call.prompt, 400),
    depth: parent ? (taskOf(mainState, parent)?.depth ?? 1) + 1 : 1,
    status: "running",
    askedAt: Date.now(),
  };
  mainState.set(TASKS, [...mainState.get(TASKS).filter((known) => known !== resumed), task].slice(-MAX_TASKS));
}

const unstarted = (mainState: SessionState): Task[] =>
  mainState.get(TASKS).filter((task) => task.status === "running" && !task.subagent);

/** No host says which call a sub-agent answers until that call returns, so until then the oldest that fits is assumed. */
function heardFrom(
  { session: { subagent, agent } }: HookEvent,
  { mainState }: HookContext,
  change: Partial<Task> = {},
): void {
  if (!subagent) return;
  const waiting = unstarted(mainState);
  const task = taskOf(mainState, subagent) ?? waiting.find((candidate) => candidate.agent === agent) ?? waiting[0];
  updateTasks(mainState, [task], { subagent, activeAt: Date.now(), ...change });
}

function returned({ call, failed, subagent }: HookEvent<"PostToolUse">, { mainState }: HookContext): void {
  const asked = mainState.get(TASKS).find(({ callId }) => callId === call.id);
  if (!asked || call.kind !== "task") return;
  // A wrong guess is put right by exchanging the requests: with this sub-agent's task, or if it has not started, with a free one.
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
  const task = mainState.get(TASKS).find(({ callId }) => callId === call.id);
  const background = !failed && (call.background ?? task?.status === "running");
  const ended = { status: failed ? "failed" : "completed", told: true } as const;
  updateTasks(mainState, [task], { subagent: subagent ?? task?.subagent, ...(background ? { background } : ended) });
}

function cancelled({ args }: ToolCall, { mainState }: HookContext): void {
  const asked = (task: Task): boolean => (args.task_id ? task.subagent === args.task_id : args.all === true);
  const tasks = mainState.get(TASKS).filter((task) => task.background && task.status === "running" && asked(task));
  updateTasks(mainState, tasks, { status: "cancelled", told: true });
}

/** At the conversation's stop: a call that the host refused, or a sub-agent that it lost, sends no event of its end. */
function closeLost(backgroundTasks: number | undefined, { mainState }: HookContext): void {
  forget(mainState, (task) => task.status === "running" && !task.background && !task.parent);
  if (backgroundTasks !== 0) return;
  const tasks = mainState.get(TASKS);
  // The host does not count a task that waits in the queue, and that one starts just after another has ended.
  const handingOver = tasks.some(({ activeAt, askedAt }) => Date.now() - (activeAt ?? askedAt) < HANDOVER_MS);
  const lost = tasks.filter(({ status, activeAt }) => status === "running" && (activeAt || !handingOver));
  updateTasks(mainState, lost, { status: "failed", result: "It ended without a reply." });
}

export const taskTracker: Hook = {
  name: "task-tracker",
  tier: "memory",
  summary: "Follows a session's delegated tasks, for the caps on them, their notices and the workers' notes.",
  // After every guard, so that a refused call is not counted, and before the hooks that read the list.
  stage: "rewrite",
  required: true,
  on: {
    SessionStart(event, context) {
      if (event.session.subagent) heardFrom(event, context, { status: "running" });
      else forget(context.mainState, ({ status }) => status === "running");
    },
    Params: (event, context) => heardFrom(event, context, { status: "running", doing: "waiting for the model" }),
    PreToolUse(event, context) {
      heardFrom(event, context, { status: "running", doing: `running ${event.call.name.slice(0, 80)}` });
      if (event.call.kind === "task") begin(event.call, event.session.subagent, context);
    },
    PostToolUse(event, context) {
      heardFrom(event, context, { doing: "waiting for the model" });
      returned(event, context);
      if (event.call.name === "background_cancel" && !event.failed) cancelled(event.call, context);
    },
    ModelError(event, context) {
      if (!event.retrying)
        heardFrom(event, context, { status: "failed", result: excerpt(event.message, MAX_RESULT_BYTES) });
    },
    Stop(event, context) {
      const { session, reply, aborted, backgroundTasks } = event;
      if (!session.subagent) return closeLost(backgroundTasks, context);
      if (aborted) heardFrom(event, context, { status: "cancelled", told: true });
      else if (taskOf(context.mainState, session.subagent)?.status !== "failed") {
        heardFrom(event, context, { result: excerpt(reply, MAX_RESULT_BYTES) });
      }
    },
    SessionEnd({ session }, { mainState }) {
      const task = taskOf(mainState, session.subagent);
      if (task?.status === "running") updateTasks(mainState, [task], { status: "completed" });
    },
  },
};
