import { currentTodos } from "../../pipeline/arbiter/arbiter.js";
import { RUN } from "../../pipeline/arbiter/silence.js";
import type { Hook } from "../../pipeline/hook.js";
import { isPlanning } from "../../pipeline/session/prompt.js";
import { listTodos, openTodos } from "../../pipeline/session/tracker.js";
import { ACTIVE_PLAN } from "../plans/active-plan.js";
import { LOOP } from "./ralph-loop.js";

const MAX_LISTED = 20;

export const todoContinuationEnforcer: Hook = {
  name: "todo-continuation-enforcer",
  tier: "continuation",
  profile: "strict",
  summary:
    "Asks for another turn when the agent stops with open todos that this prompt's turn touched or the prompt resumed, unless it is planning or waits for a task.",
  needs: ["Todos", "Stop:continue"],
  on: {
    Stop({ session, backgroundTasks }, { state }) {
      const unattended = (state.get(LOOP) || state.get(ACTIVE_PLAN)) && !state.get(RUN).paused;
      const open = unattended ? openTodos(state) : currentTodos(state);
      if (open.length === 0 || session.subagent || backgroundTasks || isPlanning(session)) return;
      const more = open.length > MAX_LISTED ? `\n…and ${open.length - MAX_LISTED} more.` : "";
      return {
        type: "continue",
        prompt: `Your todo list still has open items:\n${listTodos(open.slice(0, MAX_LISTED))}${more}\nGo on with the next one. Mark each as completed when it is done, and remove any that no longer applies.`,
      };
    },
  },
};
