import type { HostAdapter } from "../host.js";

export const claudeCodeAdapter: HostAdapter = { name: "claude-code", abilities: {}, handle: async () => ({}) };
