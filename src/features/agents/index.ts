import type { Hook } from "../../pipeline/hook.js";
import { backgroundNotification, unstableAgentBabysitter } from "../delegation/background.js";
import { delegation } from "../delegation/delegation.js";
import { delegateTaskRetry, emptyTaskResponseDetector, taskResumeInfo } from "../delegation/task-results.js";
import { taskTracker } from "../delegation/tasks.js";
import { atlas } from "../plans/atlas.js";
import { prometheusMdOnly } from "../plans/prometheus-md-only.js";
import { sisyphusJuniorNotepad } from "../plans/sisyphus-junior-notepad.js";
import { startWork } from "../plans/start-work.js";
import { noHephaestusNonGpt, noSisyphusGpt } from "./model-guards.js";
import { agentUsageReminder, categorySkillReminder } from "./reminders.js";
import { subagentLimits } from "./subagent-limits.js";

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
