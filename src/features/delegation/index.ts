import { delegation } from "./delegation.js";
import { backgroundNotification, unstableAgentBabysitter } from "./notices.js";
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
