import { createHash } from "node:crypto";
import { CortexError } from "../system/errors.js";

const MAX_SCOPE_LENGTH = 256;

export const sha256 = (text: string): string => createHash("sha256").update(text).digest("hex");

/** Counts code points, as the Python client does. */
export const fitsScopeLength = (id: string): boolean =>
  id.length <= MAX_SCOPE_LENGTH || [...id].length <= MAX_SCOPE_LENGTH;

/** Returns `id` if it can name a scope, and throws otherwise. It is not trimmed, and its letter case is kept. */
export function checkScopeId(id: string): string {
  if (id.trim() === "") throw new CortexError("validation", "the scope id is blank; give one or leave it unset");
  if (!fitsScopeLength(id))
    throw new CortexError("validation", `a scope id has at most ${MAX_SCOPE_LENGTH} characters`);
  if (/\p{Cc}/u.test(id) || !id.isWellFormed()) {
    throw new CortexError("validation", "a scope id cannot hold control characters");
  }
  return id;
}

/** A scope that a person typed: trimmed, and hashed when too long. Blank is an error, never "unset". */
export function explicitScopeId(text: string): string {
  const id = text.trim();
  return checkScopeId(fitsScopeLength(id) ? id : `sha256:${sha256(id)}`);
}

/** The user's own scope, which `--global` names. */
export const USER_SCOPE = "cortex:global";
