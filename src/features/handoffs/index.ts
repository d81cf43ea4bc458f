import { announceHandoff } from "./announce.js";
import { checkpoint } from "./checkpoint.js";
import { taskTracker } from "./follow-prompt.js";

export const handoffHooks = [checkpoint, taskTracker, announceHandoff];
