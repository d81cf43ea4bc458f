import { editErrorRecovery } from "./edit-error-recovery.js";
import { jsonErrorRecovery } from "./json-error-recovery.js";
import { readImageResizer } from "./read-image-resizer.js";
import { toolOutputTruncator } from "./tool-output-truncator.js";

export const toolOutputHooks = [editErrorRecovery, jsonErrorRecovery, readImageResizer(), toolOutputTruncator];
