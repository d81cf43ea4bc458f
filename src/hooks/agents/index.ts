import type { Hook } from "../hook.js";

export const agentHooks: readonly Hook[] = [];
