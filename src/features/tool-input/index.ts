import { questionLabelTruncator } from "./question-label-truncator.js";
import { todoDescriptionOverride } from "./todo-description-override.js";

export const toolInputHooks = [questionLabelTruncator, todoDescriptionOverride];
