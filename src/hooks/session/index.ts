import { arbiter } from "../continuation/arbiter.js";
import { stopContinuationGuard } from "../continuation/stop-continuation-guard.js";
import { todoContinuationEnforcer } from "../continuation/todo-continuation-enforcer.js";
import type { Hook } from "../hook.js";
import { sessionTracker } from "./tracker.js";

export const sessionHooks: readonly Hook[] = [sessionTracker, arbiter, stopContinuationGuard, todoContinuationEnforcer];
