import { saveCheckpoint } from "../../memory/checkpoints.js";
import { turnSource } from "../../memory/sources.js";
import { EMPTY_HANDOFF, type HandoffState } from "../../model/handoff.js";
import { commandsOf } from "../../pipeline/call-files.js";
import type { HookEvent } from "../../pipeline/events.js";
import { type MemoryContext, memoryHook } from "../../pipeline/hook.js";
import { withMemoryToolsOnly } from "../../pipeline/host-profile.js";
import { openTodos, TODOS } from "../../pipeline/session/tracker.js";
import { sharedBy, subjectOf } from "../../recall/episodes/subject.js";
import { gitPosition } from "../../scope/git.js";
import { slashedPath } from "../../system/real-path.js";
import { oneLine } from "../../text/clip.js";
import { stripInjected } from "../../text/frame.js";
import { redact } from "../../text/redact.js";
import { isTestCommand, resultOf } from "../experience/commands.js";
import { listedTodos, startTask } from "./follow-prompt.js";
import { LEFT_TASK, newTask, openWork, TASK, type Task, takingUp } from "./task.js";
import { saysAllDone, whatIsLeft } from "./unfinished.js";

const MAX_FILES = 50;
const MAX_TESTS = 3;
/** How the tool and the command name the handoff that was just accepted. */
const ACCEPTED = /\bh(\d+)(?:,| \S+ \() ?accepted\b/;

const currentTask = ({ mainState }: MemoryContext): Task => mainState.get(TASK) ?? newTask([]);
const working = (task: Task): Task => ({ ...task, turn: { ...task.turn, worked: true } });

async function store(task: Task, { session }: HookEvent, context: MemoryContext, finished = false): Promise<void> {
  const { ledger, scopeId, mainState, project } = context;
  mainState.set(TASK, { ...task, saved: finished ? "closed" : "open" });
  const { id, request_source, reply_source, continues, todos, blockers, files, tests, done, replaces } = task;
  const state: HandoffState = {
    ...EMPTY_HANDOFF,
    objective: "",
    progress: done.map((claim) => ({ claim, basis: "declared" })),
    host: session.host,
    task: id,
    ...{ request_source, reply_source, continues, todos, blockers, files, tests },
  };
  await new Promise(setImmediate);
  Object.assign(state, await gitPosition(project.checkout));
  await saveCheckpoint(ledger, scopeId, { sessionId: session.id, state, finished, replaces });
}

/** A tool call must not wait for git or the disk. */
function storeLater(task: Task, event: HookEvent, context: MemoryContext, finished = false): void {
  store(task, event, context, finished).catch((error) => context.log.failure("hook handoff-checkpoint", error));
}

/** The task with the agent's list in place of the todos that it had. */
function withTodos(event: HookEvent, context: MemoryContext): Task {
  const { mainState } = context;
  const all = mainState.get(TODOS);
  const left = mainState.get(LEFT_TASK);
  let task = currentTask(context);
  // The agent ticks off the todos of the task before, so the prompt that seemed to start a new one did not.
  const ticksOff = all.some(({ text, status }) => status === "completed" && left?.todos.includes(text));
  if (left && ticksOff && !task.replaces && task.todos.length + task.done.length === 0) {
    const files = [...new Set([...left.files, ...task.files])].slice(-MAX_FILES);
    if (task.saved) storeLater({ ...task, files: [] }, event, context, true);
    task = { ...left, files };
    mainState.set(LEFT_TASK, null);
  }
  const own = all.filter(({ text }) => !task.earlierTodos.includes(text));
  const textsOf = (status: string): string[] => own.filter((todo) => todo.status === status).map(({ text }) => text);
  const open = openTodos(mainState).filter((todo) => own.includes(todo));
  const lists = { todos: open.map(({ text }) => text), blockers: textsOf("blocked"), done: textsOf("completed") };
  return { ...task, ...lists };
}

/** Without a list of the agent's own, the reply tells which of the inherited todos are still open. */
function todosLeft(task: Task, reply: string, left: readonly string[], context: MemoryContext): string[] {
  const listed = listedTodos(context);
  if (left.length === 0) return task.todos.filter((todo) => listed.includes(todo));
  const names = (text: string, todo: string): boolean => sharedBy(subjectOf(todo), subjectOf(text)) > 0;
  return task.todos.filter((todo) => listed.includes(todo) || names(left.join("\n"), todo) || !names(reply, todo));
}

function afterReply(event: HookEvent<"Stop">, context: MemoryContext): Task | undefined {
  const task = currentTask(context);
  const reply = stripInjected(event.reply);
  const left = whatIsLeft(reply);
  const inHand = task.saved === "open" || task.replaces !== undefined;
  // An answer to a question, or "Committed.", says nothing of what is left, and does not replace the reply that did.
  if (!(task.turn.worked || left.length > 0 || (inHand && saysAllDone(reply)))) return task.saved && task;
  if (event.aborted) return { ...task, saidUnfinished: true };
  const { source_id } = turnSource({ session_id: event.session.id, author: "assistant", text: reply });
  return {
    ...task,
    todos: todosLeft(task, reply, left, context),
    saidUnfinished: left.length > 0,
    reply_source: context.keeps.replies ? source_id : undefined,
  };
}

async function afterCall(event: HookEvent<"PostToolUse">, context: MemoryContext): Promise<Task | undefined> {
  const { call, session, failed, output } = event;
  const task = currentTask(context);
  if (call.kind === "change" && !failed) {
    const paths = call.changes.map(({ path, movedTo }) => slashedPath(context.root, movedTo ?? path));
    return working({
      ...task,
      files: [...task.files.filter((path) => !paths.includes(path)), ...paths].slice(-MAX_FILES),
    });
  }
  const aboutHandoff =
    call.kind === "shell" ? /\bhandoff accept\b/.test(call.command) : /cortex_handoff$/.test(call.name);
  const id = aboutHandoff && (call.kind === "shell" || call.args.action === "accept") && ACCEPTED.exec(output)?.[1];
  if (id) {
    const { here, elsewhere } = await openWork(context);
    const accepted = [...here, ...elsewhere].find((handoff) => String(handoff.id) === id);
    if (accepted && accepted.task !== task.id && ![task.continues, task.replaces].includes(accepted.uuid))
      startTask({ ...takingUp(accepted, listedTodos(context)), turn: { resumed: true } }, context);
    return undefined;
  }
  if (call.kind !== "shell" || !isTestCommand(commandsOf(call, session))) return undefined;
  const command = oneLine(redact(call.command), 200);
  const result = resultOf(event, context.host);
  const tests = [...task.tests.filter((test) => test.command !== command), { command, result }].slice(-MAX_TESTS);
  const tested = { ...task, tests, failing: result === "failed" };
  if (task.saved || task.replaces || tested.failing) return task.turn.resumed ? working(tested) : tested;
  context.mainState.set(TASK, tested);
  return undefined;
}

export const checkpoint = memoryHook({
  name: "handoff-checkpoint",
  tier: "memory",
  summary:
    "Keeps a running checkpoint of each task: its objective, todos, changed files, last tests and last reply. It needs no model.",
  stage: "record",
  standsDown: withMemoryToolsOnly,
  on: {
    Todos(event, context) {
      if (event.session.subagent) return;
      const task = withTodos(event, context);
      const items = task.todos.length + task.blockers.length + task.done.length;
      if (items > 0 || task.saved) storeLater(working(task), event, context);
    },
    async PostToolUse(event, context) {
      const task = await afterCall(event, context);
      if (task) storeLater(task, event, context);
    },
    async Stop(event, context) {
      const task = event.session.subagent ? undefined : afterReply(event, context);
      if (!task) return;
      const outstanding = task.todos.length + task.blockers.length > 0 || task.failing || task.saidUnfinished;
      // A turn that changed nothing must not reopen what a person has closed meanwhile.
      const idle = task === context.mainState.get(TASK) && outstanding;
      if (!idle) await store(task, event, context, !outstanding);
    },
  },
});
