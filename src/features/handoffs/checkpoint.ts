import { relative } from "node:path";
import { saveCheckpoint } from "../../memory/handoffs.js";
import { EMPTY_HANDOFF, type HandoffState } from "../../model/handoff.js";
import { commandsOf } from "../../pipeline/call-files.js";
import type { HookEvent } from "../../pipeline/events.js";
import { type MemoryContext, memoryHook, type Slot } from "../../pipeline/hook.js";
import { withMemoryToolsOnly } from "../../pipeline/host-profile.js";
import { digest } from "../../pipeline/session/progress.js";
import { CHANGED_FILES, objectiveOf, openTodos, TODOS } from "../../pipeline/session/tracker.js";
import { gitPosition } from "../../scope/git.js";
import { oneLine } from "../../text/clip.js";
import { redact } from "../../text/redact.js";
import { isTestCommand, resultOf } from "../experience/commands.js";
import { ANNOUNCED, ORIGIN } from "./announce.js";

const TESTS: Slot<HandoffState["tests"]> = { name: "checkpoint.tests", initial: [] };
const SAVED: Slot<string> = { name: "checkpoint.saved", initial: "" };

/** A prompt this short ("go on", "finish it") names no objective of its own. */
const MIN_OBJECTIVE_LENGTH = 20;

function snapshot({ session }: HookEvent, { mainState, root }: MemoryContext): HandoffState {
  const todos = mainState.get(TODOS);
  const textsOf = (status: string): string[] => todos.filter((todo) => todo.status === status).map(({ text }) => text);
  const own = objectiveOf(mainState) ?? "";
  return {
    ...EMPTY_HANDOFF,
    objective: (own.length < MIN_OBJECTIVE_LENGTH && mainState.get(ANNOUNCED)[0]) || own || "(not recorded)",
    progress: textsOf("completed").map((claim) => ({ claim, basis: "declared" })),
    blockers: textsOf("blocked"),
    host: session.host,
    todos: openTodos(mainState).map(({ text }) => text),
    files: mainState.get(CHANGED_FILES).map((path) => relative(root, path)),
    tests: mainState.get(TESTS),
  };
}

async function store(event: HookEvent, context: MemoryContext): Promise<void> {
  const { ledger, scopeId, mainState, project } = context;
  const state = snapshot(event, context);
  const outstanding = state.todos.length + state.blockers.length > 0 || state.tests.at(-1)?.result === "failed";
  const worked = state.files.length + state.progress.length > 0;
  if (!(outstanding || worked || mainState.get(SAVED))) return;
  const finished = event.type === "Stop" && !event.aborted && !outstanding;
  const version = digest([state, finished]);
  // An unchanged checkpoint is still stored at a stop, because the commit that it names may have changed.
  if (version === mainState.get(SAVED) && event.type !== "Stop") return;
  mainState.set(SAVED, version);
  const session = { id: event.session.id, started_at: mainState.get(ORIGIN)?.started_at ?? new Date().toISOString() };
  await new Promise(setImmediate);
  await saveCheckpoint(ledger, scopeId, session, { ...state, ...(await gitPosition(project.checkout)) }, finished);
}

/** A tool call must not wait for git or the disk. */
function storeLater(event: HookEvent, context: MemoryContext): void {
  store(event, context).catch((error) => context.log.failure("hook handoff-checkpoint", error));
}

export const checkpoint = memoryHook({
  name: "handoff-checkpoint",
  tier: "memory",
  summary:
    "Keeps a running checkpoint of the objective, todos, changed files and last tests, with no model, in case the session is cut off.",
  stage: "record",
  standsDown: withMemoryToolsOnly,
  on: {
    Todos(event, context) {
      if (!event.session.subagent) storeLater(event, context);
    },
    PostToolUse(event, context) {
      const { call } = event;
      if (call.kind === "shell" && isTestCommand(commandsOf(call, event.session))) {
        const command = oneLine(redact(call.command), 200);
        const others = context.mainState.get(TESTS).filter((test) => test.command !== command);
        context.mainState.set(TESTS, [...others, { command, result: resultOf(event, context.host) }].slice(-3));
      } else if (call.kind !== "change") return;
      storeLater(event, context);
    },
    Stop: (event, context) => (event.session.subagent ? undefined : store(event, context)),
  },
});
