import type { Hook } from "../../pipeline/hook.js";
import { offerExperience, proposeExperience } from "../experience/experience.js";
import { announceHandoff } from "../handoffs/announce.js";
import { checkpoint } from "../handoffs/checkpoint.js";
import { approvedRules, reviewGuard } from "../rules/rules.js";

export const workHooks: readonly Hook[] = [
  checkpoint,
  announceHandoff,
  approvedRules,
  reviewGuard,
  offerExperience,
  proposeExperience,
];
