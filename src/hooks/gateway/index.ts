import type { Hook } from "../hook.js";

export const gatewayHooks: readonly Hook[] = [];
