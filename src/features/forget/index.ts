import { forget } from "./forget.js";

export const forgetHooks = [forget];
