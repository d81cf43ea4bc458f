import { hashlineReadEnhancer } from "../hashline/read-enhancer.js";
import type { Hook } from "../hook.js";

export const toolHooks: readonly Hook[] = [hashlineReadEnhancer];
