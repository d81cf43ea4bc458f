import { ROLE, type Role, resolveAgent, roleOf } from "../../agents/roles.js";
import type { Config } from "../../config/schema.js";
import type { Hook } from "../hook.js";
import { roleAt } from "./active-plan.js";

/** Without the provider, whose name may say "gpt" whatever it serves. */
const bareModel = (model: string): string => model.slice(model.lastIndexOf("/") + 1).toLowerCase();

const isGpt = (model: string): boolean => bareModel(model).includes("gpt");

/** Before 5.4. A minor version may follow a hyphen, as in `gpt-5-4`, but so may a date; `gpt-35` is Azure's 3.5. */
export function isOldGpt(model: string): boolean {
  const [, major = 0, dotted, dashed] = /gpt-?(\d)(?!\d)(?:\.(\d+)|-(\d)(?![\da-z]))?/.exec(bareModel(model)) ?? [];
  return isGpt(model) && (Number(major) < 5 || (Number(major) === 5 && Number(dotted ?? dashed ?? 0) < 4));
}

interface Pairing {
  role: Role;
  /** The role that suits the models which this one does not. */
  instead: Role;
  unfit(model: string): boolean;
  why: string;
  /** The user accepts the pairing, and is only warned. */
  tolerated?(config: Config): boolean;
}

function modelGuard(name: string, summary: string, { role, instead, unfit, why, tolerated }: Pairing): Hook {
  const complaint = (model: string): string => `${role.name} does not suit ${model}: ${why}.`;
  const refusing = "the agent cannot be switched, so its tool calls and delegations to it are refused with the reason";
  return {
    name,
    tier: "core",
    summary,
    order: 25,
    needs: ["PreToolUse:block"],
    limits: { "claude-code": refusing, codex: refusing },
    on: {
      Message({ session }, context) {
        const { model } = session;
        if (!model || roleAt(session, context) !== role || !unfit(model)) return undefined;
        const message = `Cortex: ${complaint(model)}`;
        const once = `${name}:${model}`;
        if (tolerated?.(context.config) || !context.can("switchAgent") || !roleOf(context.config, instead.name)) {
          return { type: "notify", level: "warning", message, once };
        }
        return [
          { type: "switchAgent", agent: instead.name },
          {
            type: "notify",
            level: "warning",
            message: `${message} ${instead.name} takes over, on the same model.`,
            once,
          },
        ];
      },
      PreToolUse({ session, call }, context) {
        const { config } = context;
        const delegated = call.kind === "task" && roleOf(config, call.agent) === role;
        const chosen = delegated ? (call.model ?? resolveAgent(config, role.name).model) : undefined;
        const model = chosen ?? session.model;
        // Where the agent can be switched, that has happened at its prompt; a fallback in mid-turn must not stop it.
        if (session.host.startsWith("opencode") || !(delegated || roleAt(session, context) === role)) return undefined;
        if (!model || !unfit(model) || tolerated?.(config)) return undefined;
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
  {
    role: ROLE.orchestrator,
    instead: ROLE.autonomous,
    unfit: isOldGpt,
    why: "its instructions rest on delegating, and for GPT models before 5.4 there is an agent that works alone",
  },
);

export const noHephaestusNonGpt = modelGuard(
  "no-hephaestus-non-gpt",
  "Hands a prompt for `hephaestus` on a model that is not GPT to `sisyphus`, and says why. With `agents.hephaestus.allow_non_gpt_model` it only warns.",
  {
    role: ROLE.autonomous,
    instead: ROLE.orchestrator,
    unfit: (model) => !isGpt(model),
    why: "it is the agent for GPT models (agents.hephaestus.allow_non_gpt_model lifts this)",
    tolerated: ({ agents }) => agents.hephaestus?.allow_non_gpt_model === true,
  },
);
