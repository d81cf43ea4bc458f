import { findCheckout } from "../scope/checkout.js";
import { explicitScopeId } from "../scope/id.js";
import { MissingScopeError, resolveScope } from "../scope/resolve.js";
import type { Environment } from "../system/environment.js";

/** A scope that the caller named. Anything but text is refused, so a lost tenant id never falls back to another scope. */
export function givenScope(value: unknown, origin = "the scope id"): string {
  if (typeof value === "string" && value.trim() !== "") return explicitScopeId(value);
  const found = typeof value === "string" ? "blank" : value == null ? String(value) : `of type ${typeof value}`;
  throw new MissingScopeError(`${origin} is ${found}; it must be text that names a scope`);
}

/**
 * The scope that the coding hosts use in a folder: `CORTEX_SCOPE_ID`, then a binding, then the network git remote.
 * Unlike them it never falls back to the folder's path, which on a server all tenants would share.
 */
export function projectScope(directory: string = process.cwd(), env: Environment = process.env): string {
  if (env.CORTEX_SCOPE_ID !== undefined) return givenScope(env.CORTEX_SCOPE_ID, "CORTEX_SCOPE_ID");
  return resolveScope(findCheckout(directory), undefined, ["explicit", "binding", "remote"]).scope_id;
}
