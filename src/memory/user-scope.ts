// The user's own scope, which holds what is true in all their projects.
import { USER_SCOPE } from "../scope/id.js";
import { CortexError } from "../system/errors.js";
import { FULL_ACCESS } from "./access.js";
import type { Ledger } from "./ledger.js";

/** A team server holds only projects. */
export const hasUserScope = (ledger: Ledger): boolean => ledger.store.tenant === "";

/**
 * A ledger that also reaches the user's own scope. No other does, so a request cannot get there by naming the scope or
 * by listing all. Call it only for the person, or to read for a host that they run on this machine.
 */
export function asUser(ledger: Ledger): Ledger {
  if (!hasUserScope(ledger)) throw new CortexError("validation", `a team server has no ${USER_SCOPE}`);
  return ledger.as(ledger.store, FULL_ACCESS);
}

/** Whether the ledger came from `asUser`. */
export const isUser = (ledger: Ledger): boolean => ledger.access === FULL_ACCESS && hasUserScope(ledger);
