import type { Right } from "../model/rights.js";
import { USER_SCOPE } from "../scope/id.js";
import { CortexError } from "../system/errors.js";

/** What a caller may do. The ledger asks before it looks at a scope, so a refusal never shows whether one exists. */
export type Access = (scopeId: string, right: Right) => boolean;

export const FULL_ACCESS: Access = () => true;

/** What a ledger may do unless it is told otherwise: everything, outside the user's own scope. */
export const PROJECT_ACCESS: Access = (scopeId) => scopeId !== USER_SCOPE;

export function requireAccess(access: Access, scopeId: string, right: Right): void {
  if (!access(scopeId, right)) throw new CortexError("forbidden", `this token has no ${right} access to that scope`);
}
