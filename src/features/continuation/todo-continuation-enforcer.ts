import type { Hook } from "../../pipeline/hook.js";
import { isPlanning } from "../../pipeline/session/prompt.js";
import { listTodos, openTodos } from "../../pipeline/session/tracker.js";

const MAX_LISTED = 20;

export const todoContinuationEnforcer: Hook = {
  name: "todo-continuation-enforcer",
  tier: "continuation",
  profile: "strict",
  summary: "Asks for another turn when the agent stops with open todos, unless it is planning or waits for a task.",
  needs: ["Todos", "Stop:continue"],
  on: {
    Stop({ session, backgroundTasks }, { state }) {
      const open = openTodos(state);
      if (open.length === 0 || session.subagent || backgroundTasks || isPlanning(session)) return;
      const more = open.length > MAX_LISTED ? `\n…and ${open.length - MAX_LISTED} more.` : "";
      return {
        type: "continue",
        prompt: `Your todo list still has open items:\n${listTodos(open.slice(0, MAX_LISTED))}${more}\nGo on with the next one. Mark each as completed when it is done, and remove any that no longer applies.`,
      };
    },
  },
};
