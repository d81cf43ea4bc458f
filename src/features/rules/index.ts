import { approvedRules, reviewGuard } from "./rules.js";

export const ruleHooks = [approvedRules, reviewGuard];
