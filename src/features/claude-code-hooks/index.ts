import { claudeCodeHooks } from "./claude-code-hooks.js";

export const settingsHooks = [claudeCodeHooks];
