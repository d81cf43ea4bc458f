import type { Session } from "../../pipeline/events.js";
import type { Hook, HookContext } from "../../pipeline/hook.js";
import { type Preset, resolveAgent, roleOf } from "../agents/roles.js";

const presetOf = ({ agent }: Session, { config }: HookContext): Preset =>
  agent && roleOf(config, agent) ? resolveAgent(config, agent) : {};

export const agentSettings: Hook = {
  name: "agent-settings",
  tier: "memory",
  summary: "Applies an agent's `effort`, `temperature` and `top_p` where the host would not.",
  // After the hooks that choose a turn's agent, and before those that raise its effort.
  stage: "rewrite",
  needs: ["Message:setParams", "Params:setParams"],
  standsDown: ({ native }) => native.agentEffort && "the host takes an agent's effort from its file",
  on: {
    Message(event, context) {
      const { effort } = presetOf(event.session, context);
      return effort && !event.effort ? { type: "setParams", params: { effort } } : undefined;
    },
    Params(event, context) {
      if (context.host.native.agentSampling) return;
      const preset = presetOf(event.session, context);
      const temperature = event.temperature ?? preset.temperature;
      const topP = event.topP ?? preset.top_p;
      if (temperature === event.temperature && topP === event.topP) return;
      return { type: "setParams", params: { temperature, topP } };
    },
  },
};
