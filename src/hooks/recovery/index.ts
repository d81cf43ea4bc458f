import type { Hook } from "../hook.js";

export const recoveryHooks: readonly Hook[] = [];
