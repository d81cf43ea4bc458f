// What a session is about and how far it has got, for the hooks that continue it, compact it or hand it off.

import { clipBytes } from "../../text/clip.js";
import { stripInjected } from "../../text/frame.js";
import { redact } from "../../text/redact.js";
import { parseCommand } from "../commands.js";
import type { HookEvent, Todo } from "../events.js";
import type { Hook, SessionState, Slot } from "../hook.js";
import { reportProgress } from "./progress.js";
import { isFromUser } from "./prompt.js";

/** The agent's own list, redacted. A sub-agent has another. */
export const TODOS: Slot<Todo[]> = { name: "todos", initial: [] };
/** The user's first prompt and the latest ones, oldest first, redacted and clipped. Empty where prompts are not kept. */
export const REQUESTS: Slot<string[]> = { name: "requests", initial: [] };

const MAX_TODOS = 100;
const MAX_TODO_BYTES = 300;
const MAX_REQUESTS = 8;
const MAX_REQUEST_BYTES = 2000;
/** No host has a status for this, so agents say it in the text. */
const DECLARED_BLOCKED = /^\W*blocked\s*[:\])—–]|[[(]blocked\b/i;

const isOpen = ({ status }: Todo): boolean => status === "pending" || status === "in_progress";

export const openTodos = (state: SessionState): Todo[] => state.get(TODOS).filter(isOpen);

export const listTodos = (todos: readonly Todo[]): string =>
  todos.map(({ status, text }) => `- [${status}] ${text}`).join("\n");

/** The user's latest prompt that is more than a "go on", else the first. */
export function objectiveOf(mainState: SessionState): string | undefined {
  const requests = mainState.get(REQUESTS);
  return requests.findLast((request) => request.length >= 20) ?? requests[0];
}

function tidy(todo: Todo): Todo {
  const text = clipBytes(redact(todo.text).replace(/\s+/g, " ").trim(), MAX_TODO_BYTES);
  return { ...todo, text, status: isOpen(todo) && DECLARED_BLOCKED.test(text) ? "blocked" : todo.status };
}

function todosAfter(todos: readonly Todo[], event: HookEvent<"Todos">): Todo[] {
  if ("todos" in event) return event.todos.map(tidy);
  const { id, text, status } = event.item;
  if (event.deleted) return todos.filter((todo) => todo.id !== id);
  const old = todos.find((todo) => todo.id === id);
  const unblocked = old?.status === "blocked" && text !== undefined ? "pending" : old?.status;
  const item = tidy({ id, text: text ?? old?.text ?? `task ${id}`, status: status ?? unblocked ?? "pending" });
  return old ? todos.map((todo) => (todo === old ? item : todo)) : [...todos, item];
}

function keepRequest(prompt: string, state: SessionState): void {
  const text = redact(stripInjected(prompt)).trim();
  const command = parseCommand(text);
  if (text === "" || command?.args === "" || command?.memory) return;
  const requests = [...state.get(REQUESTS), clipBytes(text, MAX_REQUEST_BYTES)];
  state.set(REQUESTS, requests.length > MAX_REQUESTS ? requests.toSpliced(1, 1) : requests);
}

export const sessionTracker: Hook = {
  name: "session-tracker",
  tier: "memory",
  summary: "Follows a session's requests, todos and progress, for continuation, compaction and handoffs.",
  stage: "track",
  required: true,
  on: {
    Todos(event, context) {
      const all = todosAfter(context.state.get(TODOS), event);
      const todos = (all.length > MAX_TODOS ? all.filter(isOpen) : all).slice(0, MAX_TODOS);
      context.state.set(TODOS, todos);
      // By item, so that sending the same list again or in another order is no progress.
      for (const { text, status } of todos) reportProgress(context, ["todo", text, status]);
    },
    PostToolUse({ call, failed }, context) {
      if (call.kind !== "change" || failed) return;
      const real = call.changes.filter(
        ({ op, movedTo, edits }) =>
          op !== "modify" || movedTo || edits.length === 0 || edits.some(({ before, after }) => before !== after),
      );
      if (real.length > 0) reportProgress(context, real);
    },
  },
  // A prompt that a hook refused must not reach the model later, after a compaction or in a handoff.
  conclude(effects, event, { state, keeps }) {
    const sent = event.type === "Message" && isFromUser(event) && effects.every(({ type }) => type !== "block");
    if (sent && keeps.prompts) keepRequest(event.text, state);
    return undefined;
  },
};
