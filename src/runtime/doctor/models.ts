import type { Check } from "./check.js";

export const modelsCheck: Check = { area: "models", run: () => [] };
