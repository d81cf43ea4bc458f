import type { Hook } from "../hook.js";

export const citedMemories: Hook = { name: "cited-memories", tier: "memory", summary: "", on: {} };
