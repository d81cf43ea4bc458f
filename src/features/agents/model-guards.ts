import { notice } from "../../pipeline/effects.js";
import type { Hook, HookContext } from "../../pipeline/hook.js";
import { canApply, type HostProfile, withoutAgents } from "../../pipeline/host-profile.js";
import { capabilitiesOf } from "../models/capabilities/capabilities.js";
import { roleAt } from "../plans/active-plan.js";
import { AUTONOMOUS_PAIRING, ORCHESTRATOR_PAIRING, type Pairing } from "./pairings.js";
import { resolveAgent, roleOf } from "./roles.js";

const switchesAgents = (host: HostProfile): boolean => canApply(host, "Message", "switchAgent");

function modelGuard(name: string, summary: string, pairing: Pairing): Hook {
  const { role, instead, why, tolerated } = pairing;
  const unfit = (model: string, context: HookContext): boolean => pairing.unfit(model, capabilitiesOf(model, context));
  const complaint = (model: string): string => `${role.name} does not suit ${model}: ${why}.`;
  const refusing = "the agent cannot be switched, so its tool calls and delegations to it are refused with the reason";
  return {
    name,
    tier: "core",
    summary,
    stage: "guard",
    needs: ["PreToolUse:block"],
    limits: (host) => !switchesAgents(host) && refusing,
    standsDown: withoutAgents,
    on: {
      Message({ session }, context) {
        const { model } = session;
        if (!model || roleAt(session, context) !== role || !unfit(model, context)) return undefined;
        const once = `${name}:${model}`;
        if (tolerated?.(context.config) || !context.can("switchAgent") || !roleOf(context.config, instead.name)) {
          return notice(complaint(model), "warning", once);
        }
        return [
          { type: "switchAgent", agent: instead.name },
          notice(`${complaint(model)} ${instead.name} takes over, on the same model.`, "warning", once),
        ];
      },
      PreToolUse({ session, call }, context) {
        const { config } = context;
        const delegated = call.kind === "task" && roleOf(config, call.agent) === role;
        const chosen = delegated ? (call.model ?? resolveAgent(config, role.name).model) : undefined;
        const model = chosen ?? session.model;
        // A host that can switch agents did so at the prompt. If a fallback then changes the model, the turn must go
        // on.
        if (switchesAgents(context.host) || !(delegated || roleAt(session, context) === role)) return undefined;
        if (!model || !unfit(model, context) || tolerated?.(config)) return undefined;
        return {
          type: "block",
          reason: `Refused: ${complaint(model)} Tell the user, who can choose ${instead.name} or another model.`,
        };
      },
    },
  };
}

export const noSisyphusGpt = modelGuard(
  "no-sisyphus-gpt",
  "Hands a prompt for `sisyphus` on a GPT model older than 5.4 to `hephaestus`, and says why.",
  ORCHESTRATOR_PAIRING,
);

export const noHephaestusNonGpt = modelGuard(
  "no-hephaestus-non-gpt",
  "Hands a prompt for `hephaestus` on a model that is not GPT to `sisyphus`, and says why. With `agents.hephaestus.allow_non_gpt_model` it only warns.",
  AUTONOMOUS_PAIRING,
);
