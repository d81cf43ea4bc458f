import { ownScopeGuard } from "./own-scope-guard.js";
import { remember } from "./remember.js";

export const rememberHooks = [remember, ownScopeGuard];
