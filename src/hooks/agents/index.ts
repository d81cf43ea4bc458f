import type { Hook } from "../hook.js";
import { atlas } from "./atlas.js";
import { backgroundNotification, unstableAgentBabysitter } from "./background.js";
import { delegation } from "./delegation.js";
import { noHephaestusNonGpt, noSisyphusGpt } from "./model-guards.js";
import { prometheusMdOnly } from "./prometheus-md-only.js";
import { agentUsageReminder, categorySkillReminder } from "./reminders.js";
import { sisyphusJuniorNotepad } from "./sisyphus-junior-notepad.js";
import { startWork } from "./start-work.js";
import { subagentLimits } from "./subagent-limits.js";
import { delegateTaskRetry, emptyTaskResponseDetector, taskResumeInfo } from "./task-results.js";
import { taskTracker } from "./tasks.js";

export const agentHooks: readonly Hook[] = [
  startWork,
  atlas,
  prometheusMdOnly,
  subagentLimits,
  noSisyphusGpt,
  noHephaestusNonGpt,
  delegation,
  taskTracker,
  sisyphusJuniorNotepad,
  emptyTaskResponseDetector,
  delegateTaskRetry,
  taskResumeInfo,
  backgroundNotification,
  unstableAgentBabysitter,
  agentUsageReminder,
  categorySkillReminder,
];
