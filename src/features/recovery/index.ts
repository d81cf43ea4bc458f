import type { Hook } from "../../pipeline/hook.js";
import { contextLimitRecovery } from "./context-limit-recovery.js";
import { modelFallback } from "./model-fallback.js";
import { runtimeFallback } from "./runtime-fallback.js";
import { sessionRecovery } from "./session-recovery.js";
import { thinkingBlockValidator } from "./thinking-block-validator.js";
import { toolPairValidator } from "./tool-pair-validator.js";

export const recoveryHooks: readonly Hook[] = [
  thinkingBlockValidator,
  toolPairValidator,
  sessionRecovery,
  contextLimitRecovery,
  runtimeFallback,
  modelFallback,
];
