import { RUN } from "../../pipeline/arbiter/silence.js";
import type { Effect } from "../../pipeline/effects.js";
import type { Session } from "../../pipeline/events.js";
import type { Hook, HookContext } from "../../pipeline/hook.js";
import { withoutAgents } from "../../pipeline/host-profile.js";
import { reportProgress } from "../../pipeline/session/progress.js";
import { CortexError } from "../../system/errors.js";
import { enforce, UNCHECKED_TOOLS } from "../agents/limits.js";
import { ROLE } from "../agents/roles.js";
import { ACTIVE_PLAN, handOver, inPlanMode, roleAt } from "./active-plan.js";
import { executorBrief, planStatus } from "./plan-prompts.js";
import { openTasks, type Plan, readPlan } from "./plans.js";

/** The session's plan while it has open tasks. Otherwise the run is over, and this is the notice that says why. */
function runningPlan({ subagent }: Session, context: HookContext): Plan | Effect<"notify"> | undefined {
  const file = subagent ? null : context.mainState.get(ACTIVE_PLAN);
  if (!file) return undefined;
  let notice: Effect<"notify"> = { type: "notify", message: `Cortex: every box in ${file.name} is ticked.` };
  try {
    const plan = readPlan(file);
    // Progress is the number of ticked boxes, so rewording the plan, or unticking a box and ticking it again, is none.
    reportProgress(context, ["plan", plan.path, plan.tasks.length - openTasks(plan).length]);
    if (openTasks(plan).length > 0) return plan;
  } catch (error) {
    if (!(error instanceof CortexError)) throw error;
    notice = { type: "notify", level: "warning", message: `Cortex stopped working on the plan: ${error.message}.` };
  }
  context.mainState.set(ACTIVE_PLAN, null);
  return notice;
}

export const atlas: Hook = {
  name: "atlas",
  tier: "continuation",
  summary:
    "Asks for another turn while the session's plan has open boxes. The executor edits only plans and runs only commands that read, test, build or commit, so it must delegate every change of code.",
  // After start-work, and among the guards.
  stage: "guard",
  needs: ["PreToolUse:block", "Stop:continue"],
  limits: UNCHECKED_TOOLS,
  protects: "the executor can change code itself, and a plan is not continued",
  guard: true,
  standsDown: withoutAgents,
  on: {
    Message({ session }, context) {
      const plan = runningPlan(session, context);
      if (!plan || "type" in plan) return plan;
      const strayed = session.agent !== ROLE.executor.name && roleAt(session, context) && !inPlanMode(session);
      return strayed ? handOver(ROLE.executor, context) : undefined;
    },
    PreToolUse(event, context) {
      if (roleAt(event.session, context) === ROLE.executor) return enforce(ROLE.executor, event, context);
      return undefined;
    },
    PostToolUse({ call, failed, session }, { mainState }) {
      const plan = mainState.get(ACTIVE_PLAN);
      if (call.kind !== "task" || failed || session.subagent || !plan) return;
      const text = `A worker's report is a claim. When one arrives, read the change (git diff) and run the task's checks; only then tick its box in ${plan.path}.`;
      return { type: "inject", text, once: `atlas:verify:${plan.path}` };
    },
    PostCompact({ session }, context) {
      const plan = runningPlan(session, context);
      if (!plan || "type" in plan) return plan;
      return { type: "inject", priority: "high", text: executorBrief(plan, session, context) };
    },
    Stop({ session, backgroundTasks }, context) {
      const plan = runningPlan(session, context);
      if (!plan || "type" in plan) return plan;
      if (backgroundTasks || inPlanMode(session) || context.mainState.get(RUN).paused) return undefined;
      const next =
        "Tick each task that is done and checked. Delegate the next ones, together where they are independent.";
      return { type: "continue", prompt: `${planStatus(plan)}\n${next}` };
    },
  },
};
