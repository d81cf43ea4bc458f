import { commentChecker } from "../comments/comment-checker.js";
import { directoryAgentsInjector, directoryReadmeInjector } from "../context/directory-injectors.js";
import { rulesInjector } from "../context/rules-injector.js";
import { bashFileReadGuard } from "../guards/bash-file-read-guard.js";
import { tasksTodowriteDisabler } from "../guards/tasks-todowrite-disabler.js";
import { webfetchRedirectGuard } from "../guards/webfetch-redirect-guard.js";
import { writeExistingFileGuard } from "../guards/write-existing-file-guard.js";
import { hashlineEditDiffEnhancer } from "../hashline/diff-enhancer.js";
import { hashlineReadEnhancer } from "../hashline/read-enhancer.js";
import type { Hook } from "../hook.js";
import { editErrorRecovery } from "../output/edit-error-recovery.js";
import { jsonErrorRecovery } from "../output/json-error-recovery.js";
import { readImageResizer } from "../output/read-image-resizer.js";
import { toolOutputTruncator } from "../output/tool-output-truncator.js";
import { interactiveBashSession } from "../shell/interactive-bash-session.js";
import { nonInteractiveEnv } from "../shell/non-interactive-env.js";
import { questionLabelTruncator } from "./question-label-truncator.js";
import { todoDescriptionOverride } from "./todo-description-override.js";

export const toolHooks: readonly Hook[] = [
  directoryAgentsInjector,
  directoryReadmeInjector,
  rulesInjector,
  commentChecker,
  editErrorRecovery,
  writeExistingFileGuard,
  hashlineReadEnhancer,
  hashlineEditDiffEnhancer,
  bashFileReadGuard,
  jsonErrorRecovery,
  toolOutputTruncator,
  readImageResizer(),
  webfetchRedirectGuard,
  questionLabelTruncator,
  tasksTodowriteDisabler,
  todoDescriptionOverride,
  interactiveBashSession,
  nonInteractiveEnv,
];
