import { compactionContextInjector } from "./compaction-context-injector.js";
import { compactionTodoPreserver } from "./compaction-todo-preserver.js";
import { contextWindowMonitor } from "./context-window-monitor.js";
import { preemptiveCompaction } from "./preemptive-compaction.js";

export const compactionHooks = [
  compactionContextInjector,
  compactionTodoPreserver,
  contextWindowMonitor,
  preemptiveCompaction,
];
