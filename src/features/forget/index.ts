import { forget } from "./forget.js";
import { reversal } from "./reversal.js";

export const forgetHooks = [forget, reversal];
