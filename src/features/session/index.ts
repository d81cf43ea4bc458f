import { arbiter } from "../../pipeline/arbiter/arbiter.js";
import type { Hook } from "../../pipeline/hook.js";
import { sessionTracker } from "../../pipeline/session/tracker.js";
import { claudeCodeHooks } from "../claude-code-hooks/claude-code-hooks.js";
import { compactionContextInjector } from "../compaction/compaction-context-injector.js";
import { compactionTodoPreserver } from "../compaction/compaction-todo-preserver.js";
import { contextWindowMonitor } from "../compaction/context-window-monitor.js";
import { preemptiveCompaction } from "../compaction/preemptive-compaction.js";
import { ralphLoop } from "../continuation/ralph-loop.js";
import { stopContinuationGuard } from "../continuation/stop-continuation-guard.js";
import { todoContinuationEnforcer } from "../continuation/todo-continuation-enforcer.js";
import { autoSlashCommand } from "../modes/auto-slash-command.js";
import { keywordDetector } from "../modes/keyword-detector.js";
import { thinkMode } from "../modes/think-mode.js";
import { autoUpdateChecker } from "../notices/auto-update-checker.js";
import { legacyPluginToast } from "../notices/legacy-plugin-toast.js";
import { sessionNotification } from "../notices/session-notification.js";

export const sessionHooks: readonly Hook[] = [
  sessionTracker,
  arbiter,
  stopContinuationGuard,
  ralphLoop,
  todoContinuationEnforcer,
  compactionContextInjector,
  compactionTodoPreserver,
  contextWindowMonitor,
  preemptiveCompaction,
  keywordDetector,
  thinkMode,
  autoSlashCommand,
  autoUpdateChecker,
  legacyPluginToast,
  sessionNotification,
  claudeCodeHooks,
];
