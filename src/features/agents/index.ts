import { noHephaestusNonGpt, noSisyphusGpt } from "./model-guards.js";
import { agentUsageReminder, categorySkillReminder } from "./reminders.js";
import { subagentLimits } from "./subagent-limits.js";

export const agentHooks = [
  subagentLimits,
  noSisyphusGpt,
  noHephaestusNonGpt,
  agentUsageReminder,
  categorySkillReminder,
];
