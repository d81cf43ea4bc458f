import { parseCommand } from "../../pipeline/commands.js";
import type { EffectAt } from "../../pipeline/effects.js";
import type { Hook } from "../../pipeline/hook.js";
import { canApply, withoutAgents } from "../../pipeline/host-profile.js";
import { isFromUser } from "../../pipeline/session/prompt.js";
import { becomeStrict } from "../../pipeline/session/strict.js";
import { CortexError } from "../../system/errors.js";
import { ROLE, roleOf } from "../agents/roles.js";
import { ACTIVE_PLAN, handOver } from "./active-plan.js";
import { executorBrief } from "./plan-prompts.js";
import { describeProgress, findPlans, type Plan } from "./plans.js";

const MAX_CHOICES = 10;
const KEEPS_AGENT = "the session keeps its agent and model, and takes on the executor's instructions and limits";

function notStarted(why: string): EffectAt<"Message">[] {
  return [
    { type: "notify", level: "warning", message: `Cortex: no work was started: ${why}` },
    {
      type: "inject",
      priority: "high",
      text: `/start-work started nothing: ${why}\nTell the user so, and do no work in this turn.`,
    },
  ];
}

function choices(plans: readonly Plan[]): string {
  const listed = plans.slice(0, MAX_CHOICES).map((plan) => `${JSON.stringify(plan.name)} (${describeProgress(plan)})`);
  return `several plans are unfinished. Choose one with /start-work NAME; newest first: ${listed.join(", ")}`;
}

export const startWork: Hook = {
  name: "start-work",
  tier: "core",
  summary:
    "`/start-work [PLAN]` ties a checkbox plan to the session and makes the session its executor, until every box is ticked or `/stop-continuation`.",
  // Before the model guards, which should see the agent that will really run.
  stage: "guard",
  needs: ["Message:inject"],
  limits: (host) =>
    !canApply(host, "Message", "switchAgent") && [KEEPS_AGENT, host.caveats.commands].filter(Boolean).join("; "),
  standsDown: withoutAgents,
  on: {
    Message(event, context) {
      const { mainState, config, root } = context;
      const command = isFromUser(event) ? parseCommand(event.text) : undefined;
      const active = mainState.get(ACTIVE_PLAN);
      if (command?.name === "stop-continuation" && active) mainState.set(ACTIVE_PLAN, null);
      if (command?.name !== "start-work") return;

      let plans: Plan[];
      try {
        // Later lines are the user's instructions for the run.
        plans = findPlans(root, command.args.split("\n")[0]?.trim() ?? "");
      } catch (error) {
        if (error instanceof CortexError) return notStarted(error.message);
        throw error;
      }
      const plan = plans.length === 1 ? plans[0] : plans.find(({ path }) => !command.args && path === active?.path);
      if (!plan) return notStarted(choices(plans));

      mainState.set(ACTIVE_PLAN, { name: plan.name, path: plan.path });
      becomeStrict(context);
      const executor = roleOf(config, ROLE.executor.name) ?? roleOf(config, ROLE.orchestrator.name);
      return [
        { type: "notify", message: `Cortex: working on ${plan.name} (${describeProgress(plan)}).` },
        { type: "inject", priority: "high", text: executorBrief(plan, event.session, context) },
        ...(executor ? handOver(executor, context) : []),
      ];
    },
  },
};
