import { noHephaestusNonGpt, noSisyphusGpt } from "./model-guards.js";
import { agentUsageReminder, categorySkillReminder } from "./reminders.js";
import { strictAgents } from "./strict-agents.js";
import { subagentLimits } from "./subagent-limits.js";

export const agentHooks = [
  strictAgents,
  subagentLimits,
  noSisyphusGpt,
  noHephaestusNonGpt,
  agentUsageReminder,
  categorySkillReminder,
];
