import type { Hook } from "../hook.js";

export const brief: Hook = { name: "memory-brief", tier: "memory", summary: "", on: {} };
