import type { Hook } from "../../pipeline/hook.js";
import { withoutAgents } from "../../pipeline/host-profile.js";
import { isStrict } from "../../pipeline/session/strict.js";
import { listTodos, openTodos } from "../../pipeline/session/tracker.js";
import { realPath } from "../../system/real-path.js";
import { ACTIVE_PLAN, roleAt } from "../plans/active-plan.js";
import { enforce, UNCHECKED_TOOLS } from "./limits.js";
import { ROLE } from "./roles.js";

export const subagentLimits: Hook = {
  name: "subagent-limits",
  tier: "memory",
  summary:
    "Keeps `explore` and `oracle` read-only. The worker cannot delegate, edit the plan that is being run, or in a strict session stop with open todos.",
  stage: "guard",
  needs: ["PreToolUse:block"],
  limits: UNCHECKED_TOOLS,
  protects: "explore and oracle can change files, and the worker can delegate and stop early",
  guard: true,
  standsDown: withoutAgents,
  on: {
    PreToolUse(event, context) {
      const role = roleAt(event.session, context);
      if (role?.mode !== "subagent") return undefined;
      const plan = context.mainState.get(ACTIVE_PLAN);
      const changes = event.call.kind === "change" ? event.call.changes : [];
      if (
        plan &&
        changes.some(({ path, movedTo = path }) => [path, movedTo].map(realPath).includes(realPath(plan.path)))
      ) {
        return { type: "block", reason: "Refused: only the executor edits the plan. Say in your report what is done." };
      }
      return enforce(role, event, context);
    },
    Stop({ session }, context) {
      if (!isStrict(context)) return undefined;
      const open = openTodos(context.state);
      // In the user's own conversation this is todo-continuation-enforcer's job.
      if (!session.subagent || open.length === 0 || roleAt(session, context) !== ROLE.worker) return undefined;
      const prompt = `You cannot stop with open todos:\n${listTodos(open.slice(0, 20))}\nFinish them, then give your whole report again.`;
      return { type: "continue", prompt };
    },
  },
};
