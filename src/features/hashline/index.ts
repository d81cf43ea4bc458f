import { hashlineEditDiffEnhancer } from "./diff-enhancer.js";
import { hashlineReadEnhancer } from "./read-enhancer.js";

export const hashlineHooks = [hashlineReadEnhancer, hashlineEditDiffEnhancer];
