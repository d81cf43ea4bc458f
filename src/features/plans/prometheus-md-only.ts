import type { Hook } from "../../pipeline/hook.js";
import { withoutAgents } from "../../pipeline/host-profile.js";
import { enforce, UNCHECKED_TOOLS } from "../agents/limits.js";
import { ROLE } from "../agents/roles.js";
import { roleAt } from "./active-plan.js";

export const prometheusMdOnly: Hook = {
  name: "prometheus-md-only",
  tier: "core",
  summary:
    "The planner writes only Markdown under `.sisyphus/`, by real path, runs only commands that read, and delegates only to read-only agents.",
  stage: "guard",
  needs: ["PreToolUse:block"],
  limits: UNCHECKED_TOOLS,
  protects: "the planner can change code",
  guard: true,
  standsDown: withoutAgents,
  on: {
    PreToolUse: (event, context) =>
      roleAt(event.session, context) === ROLE.planner ? enforce(ROLE.planner, event, context) : undefined,
  },
};
