import type { Hook } from "../hook.js";

export const toolHooks: readonly Hook[] = [];
