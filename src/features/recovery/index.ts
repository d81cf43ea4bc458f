import { contextLimitRecovery } from "./context-limit-recovery.js";
import { modelFallback } from "./model-fallback.js";
import { runtimeFallback } from "./runtime-fallback.js";
import { sessionRecovery } from "./session-recovery.js";
import { thinkingBlockValidator } from "./thinking-block-validator.js";
import { toolPairValidator } from "./tool-pair-validator.js";

export const recoveryHooks = [
  thinkingBlockValidator,
  toolPairValidator,
  sessionRecovery,
  contextLimitRecovery,
  modelFallback,
  runtimeFallback,
];
