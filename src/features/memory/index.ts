import { actionCapture } from "./action-capture.js";
import { brief } from "./brief.js";
import { capture } from "./capture.js";
import { citedMemories } from "./cited-memories.js";
import { errorRecall } from "./error-recall.js";
import { recall } from "./recall.js";
import { recallNotice } from "./recall-notice.js";
import { scopeWatch } from "./scope-watch.js";
import { turnMemory } from "./turn-memory.js";
import { visitedRepositories } from "./visited-repositories.js";

export const memoryHooks = [
  scopeWatch,
  recall,
  errorRecall,
  citedMemories,
  brief,
  visitedRepositories,
  capture,
  actionCapture,
  turnMemory,
  recallNotice,
];
