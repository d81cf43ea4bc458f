import type { Todo } from "../../pipeline/events.js";
import type { Hook, Slot } from "../../pipeline/hook.js";
import { listTodos, TODOS } from "../../pipeline/session/tracker.js";
import { clipBytes } from "../../text/clip.js";

const SNAPSHOT: Slot<Todo[]> = { name: "compaction.todos", initial: [] };

const MAX_BYTES = 3500;
const isFinished = ({ status }: Todo): boolean => status === "completed" || status === "cancelled";

export const compactionTodoPreserver: Hook = {
  name: "compaction-todo-preserver",
  tier: "continuation",
  summary: "Gives the model its todo list again after a compaction, even if the host lost it.",
  needs: ["Todos", "PostCompact:inject"],
  on: {
    PreCompact: (_event, { state }) => state.set(SNAPSHOT, state.get(TODOS)),
    PostCompact(_event, { state }) {
      if (state.get(TODOS).length === 0) state.set(TODOS, state.get(SNAPSHOT));
      state.set(SNAPSHOT, []);
      const todos = state.get(TODOS);
      const left = todos.filter((todo) => !isFinished(todo));
      if (left.length === 0) return;
      // What is left comes first, so that a cut falls on what is done.
      const list = clipBytes(listTodos([...left, ...todos.filter(isFinished)]), MAX_BYTES);
      const text = `Your todo list before the compaction, with ${left.length} unfinished. If your todo tool no longer has it, write it again.\n${list}`;
      return { type: "inject", priority: "critical", text };
    },
  },
};
