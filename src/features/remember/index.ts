import { followNotes } from "./notes/follow.js";
import { ownScopeGuard } from "./own-scope-guard.js";
import { remember } from "./remember.js";

export const rememberHooks = [followNotes, remember, ownScopeGuard];
