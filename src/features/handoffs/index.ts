import { announceHandoff } from "./announce.js";
import { checkpoint } from "./checkpoint.js";

export const handoffHooks = [checkpoint, announceHandoff];
