import type { HostAdapter } from "../host.js";

export const codexAdapter: HostAdapter = { name: "codex", abilities: {}, handle: async () => ({}) };
