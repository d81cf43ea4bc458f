import type { EffectAt } from "../../pipeline/effects.js";
import type { Session } from "../../pipeline/events.js";
import type { HookContext, Slot } from "../../pipeline/hook.js";
import { ROLE, type Role, resolveAgent, roleOf } from "../agents/roles.js";
import type { PlanFile } from "./plans.js";

/** The plan that `/start-work` tied to this conversation. In `mainState`. */
export const ACTIVE_PLAN: Slot<PlanFile | null> = { name: "plan", initial: null };

/** The role of the agent that an event is from. While a plan runs, the user's conversation is its executor. */
export function roleAt(
  { agent, subagent }: Session,
  { config, mainState }: Pick<HookContext, "config" | "mainState">,
): Role | undefined {
  return roleOf(config, !subagent && mainState.get(ACTIVE_PLAN) ? ROLE.executor.name : agent);
}

/** The user has turned to the host's own plan mode, in which nothing may be carried out. */
export const inPlanMode = ({ agent, permissionMode }: Session): boolean =>
  agent === "plan" || permissionMode === "plan";

/**
 * Switches the prompt to this role's agent, if the host can. The host has already picked a model for the previous
 * agent, so the role's model is switched too.
 */
export function handOver({ name }: Role, { config, can }: HookContext): EffectAt<"Message">[] {
  if (!can("switchAgent")) return [];
  const { model } = resolveAgent(config, name);
  return [
    { type: "switchAgent", agent: name },
    ...(model?.includes("/") ? [{ type: "switchModel", model } as const] : []),
  ];
}
