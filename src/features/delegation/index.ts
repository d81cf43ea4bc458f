import { backgroundNotification, unstableAgentBabysitter } from "./background.js";
import { delegation } from "./delegation.js";
import { delegateTaskRetry, emptyTaskResponseDetector, taskResumeInfo } from "./task-results.js";
import { taskTracker } from "./tasks.js";

export const delegationHooks = [
  delegation,
  taskTracker,
  emptyTaskResponseDetector,
  delegateTaskRetry,
  taskResumeInfo,
  backgroundNotification,
  unstableAgentBabysitter,
];
