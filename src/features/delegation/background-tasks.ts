// Runs tasks in the background, within `delegation.max_concurrency`, for a host that has no queue of its own.
// A task's status is kept in `TASKS` alone. This file and the task tracker both move it on.
import { setTimeout as sleep } from "node:timers/promises";
import type { Config } from "../../config/schema.js";
import type { SessionState } from "../../pipeline/hook.js";
import { CortexError, messageOf } from "../../system/errors.js";
import { BACKGROUND_TOOL } from "./task-request.js";
import {
  addTask,
  hasRun,
  isUnfinished,
  RUNS,
  type Run,
  resultOf,
  TASKS,
  type Task,
  taskOf,
  updateTasks,
} from "./tasks.js";

export interface Transcript {
  busy: boolean;
  /** `text` leaves out what Cortex injected. `tools` names the tools that the message called. */
  messages: { role: "user" | "assistant"; text: string; tools: string[]; error?: string }[];
}

/** What the host must be able to do with a session, given its id. Every call rejects once the host has exited. */
export interface SessionControl {
  abort(session: string): Promise<void>;
  read(session: string): Promise<Transcript>;
  /** Runs `Stop` again for a session that is idle, so that a hook can ask to continue it. A busy one stops by itself. */
  wake(session: string): Promise<void>;
}

/** The user's conversation, which owns its own tasks and those of all its sub-agents. */
export interface Conversation {
  id: string;
  config: Config;
  sessions: SessionControl;
  useMainState<T>(work: (mainState: SessionState) => T): Promise<T>;
}

export interface BackgroundRequest extends Pick<Task, "callId" | "parent" | "agent" | "description"> {
  /** The sub-agent of an earlier task, to continue. */
  resumes?: string;
  /** Asks the user's permission where needed, and resolves with the id of a sub-agent that is ready for its prompt. */
  prepare(): Promise<string>;
  /** Sends the prompt, and resolves when the sub-agent has stopped for good. */
  prompt(subagent: string): Promise<Transcript>;
}

const MAX_UNFINISHED = 50;
const MAX_WAIT_MS = 600_000;
const MIN_WATCH_MS = 1000;

/** Unlike in `RUNS`, a run stays here until its end has started the next task or woken its parent. */
const AT_WORK = new Set<Run>();

/** Whether a background task may still give this conversation another turn. */
export const isAtWork = (id: string): boolean => [...AT_WORK].some(({ conversation }) => conversation === id);

/** Resolves with the task's sub-agent, and with whether it is running or waits for a place. */
export async function startTask(conversation: Conversation, request: BackgroundRequest) {
  const { callId, parent, agent, description, resumes } = request;
  await conversation.useMainState((state) => {
    if (hasRun(taskOf(state, resumes))) {
      throw new CortexError("conflict", `${resumes} has not ended. Wait for it, or cancel it first.`);
    }
    if (state.get(TASKS).filter(hasRun).length >= MAX_UNFINISHED) {
      throw new CortexError("conflict", `${MAX_UNFINISHED} background tasks are unfinished. Wait for some of them.`);
    }
  });
  const subagent = await request.prepare();
  return conversation.useMainState((state) => {
    // The tracker has normally recorded the call already. It has not if the hooks were unreachable at that moment.
    const task =
      state.get(TASKS).findLast((known) => known.callId === callId && known.status === "queued" && !hasRun(known)) ??
      addTask(state, { callId, tool: BACKGROUND_TOOL, subagent, parent, agent, description, about: description });
    updateTasks(state, [task], { subagent, background: true });
    let finish = (): void => {};
    const finished = new Promise<void>((resolve) => (finish = resolve));
    const run: Run = {
      conversation: conversation.id,
      start() {
        AT_WORK.add(run);
        void runToEnd(conversation, request, subagent, run).finally(() => AT_WORK.delete(run));
      },
      finished,
      finish,
    };
    RUNS.set(subagent, run);
    startQueued(conversation, state);
    return { subagent, status: taskOf(state, subagent)?.status };
  });
}

function endRun(subagent: string): void {
  RUNS.get(subagent)?.finish();
  RUNS.delete(subagent);
}

/** Gives the free places to the oldest queued tasks. */
function startQueued({ id, config }: Conversation, state: SessionState): void {
  // A purge erases the list of tasks, and then nothing would ever start the runs that were waiting.
  for (const [subagent, run] of RUNS) if (run.conversation === id && !taskOf(state, subagent)) endRun(subagent);
  const tasks = state.get(TASKS).filter(hasRun);
  const queued = tasks.filter(({ status }) => status === "queued");
  const free = config.delegation.max_concurrency - (tasks.length - queued.length);
  const starting = queued.slice(0, Math.max(free, 0));
  updateTasks(state, starting, { status: "running" });
  for (const { subagent } of starting) RUNS.get(subagent)?.start();
}

async function runToEnd(conversation: Conversation, request: BackgroundRequest, subagent: string, run: Run) {
  // The hooks decide whether the parent goes on. Waking fails only when the host has exited, with nobody left to tell.
  const wakeParent = () => conversation.sessions.wake(request.parent ?? conversation.id).catch(() => undefined);
  const watch = watchForSilence(conversation, subagent, wakeParent);
  const error = await request.prompt(subagent).then(({ messages }) => messages.at(-1)?.error, messageOf);
  clearInterval(watch);
  const parentIsDue = await conversation.useMainState((state) => {
    // It was cancelled, and may have been resumed since under a new run.
    if (RUNS.get(subagent) !== run) return false;
    const task = taskOf(state, subagent);
    if (error && task?.status !== "cancelled")
      updateTasks(state, [task], { status: "failed", result: resultOf(error) });
    else if (task && isUnfinished(task)) updateTasks(state, [task], { status: "completed" });
    endRun(subagent);
    startQueued(conversation, state);
    return Boolean(error) || !state.get(TASKS).some((other) => other.parent === request.parent && hasRun(other));
  });
  if (parentIsDue) await wakeParent();
}

/** An idle parent has no events, so unless it is woken the babysitter never looks at a task that has gone quiet. */
function watchForSilence({ sessions, config }: Conversation, subagent: string, onSilence: () => void): NodeJS.Timeout {
  let before: string | undefined;
  const look = async (): Promise<void> => {
    const now = await sessions.read(subagent).then(
      ({ messages }) => JSON.stringify([messages.length, messages.at(-1)]),
      () => undefined,
    );
    if (now !== undefined && now === before && RUNS.has(subagent)) onSilence();
    before = now;
  };
  return setInterval(look, Math.max(config.babysitting.timeout_ms / 2, MIN_WATCH_MS)).unref();
}

/** A task's status and whole result, in words for the model, after waiting up to `waitMs` for its end. */
export async function taskReport(conversation: Conversation, id: string, waitMs: number, signal: AbortSignal) {
  const run = RUNS.get(id);
  if (run && waitMs > 0) {
    await Promise.race([run.finished, sleep(Math.min(waitMs, MAX_WAIT_MS), undefined, { signal, ref: false })]);
  }
  // The status is read before the transcript, so a task that counts as ended has its last reply in there.
  const [task, live] = await conversation.useMainState((state) => [taskOf(state, id), RUNS.has(id)] as const);
  const { busy, messages } = await conversation.sessions.read(id);
  const replies = messages.slice(messages.findLastIndex(({ role }) => role === "user") + 1);
  const text = replies.findLast((reply) => reply.text !== "")?.text ?? "(no reply)";
  if (task?.status === "cancelled") return `Task ${id} was cancelled. Its last words:\n${text}`;
  if (live && task?.status === "queued") return `Task ${id} is queued.`;
  // A restart of the runtime loses the runs and may miss events. The host's transcript then says how the task stands.
  if (live || (busy && (!task || isUnfinished(task)))) {
    const tools = replies.flatMap((reply) => reply.tools);
    return `Task ${id} is running. Its latest tools: ${tools.slice(-5).join(", ") || "none"}. Its latest words:\n${text}`;
  }
  const error = replies.at(-1)?.error ?? (task?.status === "failed" && !task.lost ? task.result : undefined);
  if (error) return `Task ${id} failed: ${error}`;
  return messages.length > 0 ? `Task ${id} is completed:\n${text}` : `Task ${id} never started. Delegate it again.`;
}

/** Cancels one task, or without `id` every background task. Resolves with the sub-agents of those that had not ended. */
export async function cancelTasks(conversation: Conversation, id?: string): Promise<string[]> {
  // All are marked before any is aborted, so that the end of one does not start another that is to be cancelled.
  const subagents = await conversation.useMainState((state) => {
    const tasks = state
      .get(TASKS)
      .filter((task) => (id ? task.subagent === id : task.tool === BACKGROUND_TOOL && task.background))
      .filter((task) => isUnfinished(task) || hasRun(task));
    updateTasks(state, tasks, { status: "cancelled", told: true });
    const cancelled = tasks.flatMap(({ subagent }) => subagent ?? []);
    cancelled.forEach(endRun);
    return cancelled;
  });
  await Promise.all(subagents.map((subagent) => conversation.sessions.abort(subagent))).finally(() =>
    conversation.useMainState((state) => startQueued(conversation, state)),
  );
  return subagents;
}
