import type { HostAdapter } from "../host.js";

export const openCodeAdapter: HostAdapter = { name: "opencode", abilities: {}, handle: async () => ({}) };
