import { autoSlashCommand } from "./auto-slash-command.js";
import { keywordDetector } from "./keyword-detector.js";
import { thinkMode } from "./think-mode.js";

export const modeHooks = [keywordDetector, thinkMode, autoSlashCommand];
