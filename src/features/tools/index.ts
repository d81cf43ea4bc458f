import type { Hook } from "../../pipeline/hook.js";
import { commentChecker } from "../comments/comment-checker.js";
import { bashFileReadGuard } from "../guards/bash-file-read-guard.js";
import { tasksTodowriteDisabler } from "../guards/tasks-todowrite-disabler.js";
import { webfetchRedirectGuard } from "../guards/webfetch-redirect-guard.js";
import { writeExistingFileGuard } from "../guards/write-existing-file-guard.js";
import { hashlineEditDiffEnhancer } from "../hashline/diff-enhancer.js";
import { hashlineReadEnhancer } from "../hashline/read-enhancer.js";
import { directoryAgentsInjector, directoryReadmeInjector } from "../project-context/directory-injectors.js";
import { rulesInjector } from "../project-context/rules-injector.js";
import { interactiveBashSession } from "../terminal/interactive-bash-session.js";
import { nonInteractiveEnv } from "../terminal/non-interactive-env.js";
import { editErrorRecovery } from "../tool-output/edit-error-recovery.js";
import { jsonErrorRecovery } from "../tool-output/json-error-recovery.js";
import { readImageResizer } from "../tool-output/read-image-resizer.js";
import { toolOutputTruncator } from "../tool-output/tool-output-truncator.js";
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
