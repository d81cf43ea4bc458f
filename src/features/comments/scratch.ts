import { relative } from "node:path";
import { isIgnored, isTracked } from "../../scope/git.js";
import { isInside } from "../../system/real-path.js";

const SCRATCH_FOLDER = /(?:^|\/)\.?(?:tmp|temp|scratch(?:pad)?|playground)\//i;
const SCRATCH_NAME = /(?:^|[/_.-])(?:tmp|temp|scratch|repro|reproduce|reproduction)\d*[_.-][^/]*$/i;
/** In a folder of tests or scripts such names are ordinary. Elsewhere they are an agent's own checks. */
const TRIAL_NAME = /(?:^|\/)(?:test|debug|verify|validate|check|try|demo)\d*[_-][^/]*$|_test\.py$/i;
const KEPT_FOLDER = /(?:^|\/)(?:tests?|testing|specs?|__tests__|e2e|scripts|examples|src|lib)\//i;

/** Whether a file is unlikely to be kept: it is outside the project, ignored, or untracked and named like a trial. */
export async function isScratch(root: string, path: string): Promise<boolean> {
  if (!isInside(root, path) || (await isIgnored(root, path))) return true;
  const name = relative(root, path).replaceAll("\\", "/");
  const trial = TRIAL_NAME.test(name) && !KEPT_FOLDER.test(name);
  return (trial || SCRATCH_FOLDER.test(name) || SCRATCH_NAME.test(name)) && !(await isTracked(root, path));
}
