import type { Hook } from "../hook.js";
import { announceHandoff } from "./announce.js";
import { checkpoint } from "./checkpoint.js";
import { offerExperience, proposeExperience } from "./experience.js";
import { approvedRules, reviewGuard } from "./rules.js";

export const workHooks: readonly Hook[] = [
  checkpoint,
  announceHandoff,
  approvedRules,
  reviewGuard,
  offerExperience,
  proposeExperience,
];
