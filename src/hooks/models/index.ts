import type { Hook } from "../hook.js";

export const modelHooks: readonly Hook[] = [];
