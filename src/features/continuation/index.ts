import { ralphLoop } from "./ralph-loop.js";
import { stopContinuationGuard } from "./stop-continuation-guard.js";
import { todoContinuationEnforcer } from "./todo-continuation-enforcer.js";

export const continuationHooks = [stopContinuationGuard, ralphLoop, todoContinuationEnforcer];
