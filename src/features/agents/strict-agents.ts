import type { HookEvent } from "../../pipeline/events.js";
import type { Hook, HookContext, Slot } from "../../pipeline/hook.js";
import { withoutAgents } from "../../pipeline/host-profile.js";
import { isFromUser } from "../../pipeline/session/prompt.js";
import { becomeStrict } from "../../pipeline/session/strict.js";
import { proseOf } from "../../text/keywords.js";
import { ROLE, ROLES, roleOf } from "./roles.js";

/** The agents whose names stand in the user's latest prompt. */
const NAMED: Slot<string[]> = { name: "agents.named", initial: [] };
/** Hosts have an `explore` of their own, and the word is in many prompts. */
const OWN_NAMES = ROLES.filter((role) => role !== ROLE.explorer).map(({ name }) => name);

function noteAgent({ session }: HookEvent, context: HookContext): void {
  const role = roleOf(context.config, session.agent);
  if (!session.subagent && role && role !== ROLE.explorer) becomeStrict(context);
}

export const strictAgents: Hook = {
  name: "strict-agents",
  tier: "memory",
  summary:
    "Makes a session strict when the user talks to one of Cortex's agents, or names one that the model then delegates to.",
  stage: "track",
  standsDown: withoutAgents,
  on: {
    SessionStart: noteAgent,
    Message(event, context) {
      noteAgent(event, context);
      if (!isFromUser(event)) return;
      const prose = proseOf(event.text).toLowerCase();
      const named = OWN_NAMES.filter((name) => prose.includes(name));
      if (named.length + context.mainState.get(NAMED).length > 0) context.mainState.set(NAMED, named);
    },
    PreToolUse(event, context) {
      noteAgent(event, context);
      // The name alone is no request: a prompt may be about an Oracle database or Prometheus metrics.
      const role = event.call.kind === "task" ? roleOf(context.config, event.call.agent) : undefined;
      if (role && context.mainState.get(NAMED).includes(role.name)) becomeStrict(context);
    },
  },
};
