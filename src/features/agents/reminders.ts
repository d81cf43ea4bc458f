// Two reminders for Cortex's own agents. The user's other agents are left alone.

import { receiptFor, saidOrWaiting } from "../../pipeline/context-injector.js";
import type { ToolCall } from "../../pipeline/events.js";
import type { Hook, Slot } from "../../pipeline/hook.js";
import { withoutAgents } from "../../pipeline/host-profile.js";
import { findSkills } from "../../skills/skills.js";
import { clipBytes } from "../../text/clip.js";
import { delegationChoices, hostNameOf } from "../delegation/task-request.js";
import { roleAt } from "../plans/active-plan.js";
import { ROLE } from "./roles.js";

const DELEGATED: Slot<boolean> = { name: "agent-usage.delegated", initial: false };
/** How many calls the agent has made itself rather than delegate; `null` if it needs no reminder. */
const OWN_CALLS: Slot<number | null> = { name: "category-skill.calls", initial: 0 };
/** Has an entry once the list of categories and skills has reached the agent. */
const REMINDED: Slot<true[]> = { name: "category-skill.reminded", initial: [] };

const REMIND_AT = 3;
const MAX_SKILLS = 8;
const WORK: readonly ToolCall["kind"][] = ["change", "shell", "read", "search"];
const SEARCH_SERVERS = ["websearch", "context7", "grep_app"];

function isSearch(call: ToolCall): boolean {
  if (call.kind === "shell") return /^\s*(?:rg|grep|find|git grep)\s/.test(call.command);
  if (call.kind === "mcp") return SEARCH_SERVERS.includes(String(call.args.mcp_name ?? call.server));
  return call.kind === "search" || call.kind === "fetch";
}

export const agentUsageReminder: Hook = {
  name: "agent-usage-reminder",
  tier: "core",
  profile: "strict",
  summary:
    "When one of Cortex's primary agents searches before it has delegated anything, says once that `explore` can search for it.",
  needs: ["PostToolUse:inject"],
  standsDown: withoutAgents,
  on: {
    PostToolUse({ call, session }, context) {
      const { state, config } = context;
      if (roleAt(session, context)?.mode !== "primary" || state.get(DELEGATED)) return undefined;
      if (call.kind === "task") state.set(DELEGATED, true);
      if (!isSearch(call) || config.disabled_agents.includes(ROLE.explorer.name)) return undefined;
      const text = `For a search of more than a step or two, delegate to ${hostNameOf(context.host, ROLE.explorer.name)}: several can run at once, and only their findings enter your context.`;
      return { type: "inject", priority: "low", text, once: "agent-usage-reminder" };
    },
    PostCompact(_event, { state }) {
      if (state.get(DELEGATED)) state.set(DELEGATED, false);
    },
  },
};

export const categorySkillReminder: Hook = {
  name: "category-skill-reminder",
  tier: "skill",
  profile: "strict",
  summary:
    "At the third call that the orchestrator, the executor or the worker makes without having delegated or loaded a skill, lists the categories and skills once.",
  needs: ["PostToolUse:inject"],
  standsDown: withoutAgents,
  on: {
    PostToolUse({ call, session }, context) {
      const { state, config } = context;
      const role = roleAt(session, context);
      const calls = state.get(OWN_CALLS);
      if (calls === null || (role !== ROLE.orchestrator && role !== ROLE.executor && role !== ROLE.worker))
        return undefined;
      if (call.kind === "task" || (call.kind === "mcp" && call.tool === "skill")) return state.set(OWN_CALLS, null);
      if (!WORK.includes(call.kind) || saidOrWaiting(state, REMINDED).length > 0) return undefined;
      if (calls + 1 < REMIND_AT) return state.set(OWN_CALLS, calls + 1);

      const trusted = findSkills(context).skills.filter((skill) => skill.trusted);
      const skills = trusted
        .slice(0, MAX_SKILLS)
        .map(({ name, description }) => `${name} (${clipBytes(description, 80)})`);
      if (trusted.length > MAX_SKILLS) skills.push(`and ${trusted.length - MAX_SKILLS} more`);
      const use = role === ROLE.worker ? "Skills that you can load" : "Skills for load_skills";
      const lines = [
        role !== ROLE.worker && `You can delegate parts of this work. ${delegationChoices(context.host, config)}`,
        skills.length > 0 && `${use}: ${skills.join(", ")}.`,
      ];
      const text = lines.filter(Boolean).join("\n");
      if (text === "") return state.set(OWN_CALLS, null);
      return { type: "inject", priority: "low", text, receipt: receiptFor(REMINDED, [true]) };
    },
    PostCompact(_event, { state }) {
      state.set(OWN_CALLS, 0);
      state.set(REMINDED, []);
    },
  },
};
