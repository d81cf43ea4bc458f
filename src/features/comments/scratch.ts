import { relative } from "node:path";
import { askGit, isIgnored } from "../../scope/git.js";
import { isInside } from "../../system/real-path.js";

const SCRATCH_FOLDER = /(?:^|\/)\.?(?:tmp|temp|scratch(?:pad)?|playground)\//i;
const SCRATCH_NAME = /(?:^|[/_.-])(?:tmp|temp|scratch|repro|reproduce|reproduction)\d*[_.-][^/]*$/i;
/** Such names are ordinary inside a project's folders. At its top they are an agent's own checks. */
const TRIAL_AT_TOP =
  /^(?:[^/]*[_.-])?(?:tests?|debug|verify|verification|validate|check|try|demo|example)\d*[_.-][^/]*$/i;

/** Whether a file is unlikely to be kept: it is outside the project, ignored, or untracked and named like a trial. */
export async function isScratch(root: string, path: string): Promise<boolean> {
  if (!isInside(root, path) || (await isIgnored(root, path))) return true;
  const name = relative(root, path).replaceAll("\\", "/");
  if (![SCRATCH_FOLDER, SCRATCH_NAME, TRIAL_AT_TOP].some((pattern) => pattern.test(name))) return false;
  return !(await askGit(root, ["--literal-pathspecs", "ls-files", "--", path]));
}
