import type { Check } from "./check.js";

export const syncCheck: Check = { area: "sync", run: () => [] };
