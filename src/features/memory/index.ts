import type { Hook } from "../../pipeline/hook.js";
import { brief } from "./brief.js";
import { capture } from "./capture.js";
import { citedMemories } from "./cited-memories.js";
import { recall } from "./recall.js";
import { scopeWatch } from "./scope-watch.js";
import { turnMemory } from "./turn-memory.js";

export const memoryHooks: readonly Hook[] = [scopeWatch, brief, recall, capture, citedMemories, turnMemory];
