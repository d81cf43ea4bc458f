import type { Hook } from "../hook.js";

export const sessionHooks: readonly Hook[] = [];
