import { applyPlans, planInstall, planRemoval } from "../../src/hosts/setup/plan.js";

/** Runs `install` or `remove` for one host, and returns what became of each file. */
export const runSetup = (step, setup, context) =>
  applyPlans([{ install: planInstall, remove: planRemoval }[step](setup, context)], context.paths.userHome);
