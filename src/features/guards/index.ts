import { bashFileReadGuard } from "./bash-file-read-guard.js";
import { tasksTodowriteDisabler } from "./tasks-todowrite-disabler.js";
import { webfetchRedirectGuard } from "./webfetch-redirect-guard.js";
import { writeExistingFileGuard } from "./write-existing-file-guard.js";

export const guardHooks = [writeExistingFileGuard, tasksTodowriteDisabler, bashFileReadGuard, webfetchRedirectGuard];
