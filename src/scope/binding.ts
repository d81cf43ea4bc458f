import { rmSync } from "node:fs";
import { join } from "node:path";
import { CortexError } from "../system/errors.js";
import { readUserFile, writePrivateFile } from "../system/files.js";
import type { Checkout } from "./checkout.js";
import { explicitScopeId } from "./id.js";

/**
 * The file that binds a worktree to a scope. It is in the git directory, so each worktree has its own and a cloned
 * repository cannot bring one.
 */
export function bindingFile(checkout: Checkout): string | undefined {
  return checkout.git && join(checkout.git.dir, "cortex", "scope");
}

export function readBinding(checkout: Checkout): string | undefined {
  const file = bindingFile(checkout);
  const text = file && readUserFile(file);
  if (text === undefined) return undefined;
  try {
    return explicitScopeId(text);
  } catch {
    throw new CortexError("config", `${file} holds no valid scope id; run "cortex scope bind" again, or with --clear`);
  }
}

/** Binds the worktree to a scope, or with `undefined` lets it resolve by itself again. */
export function writeBinding(checkout: Checkout, scopeId: string | undefined): void {
  const file = bindingFile(checkout);
  if (!file) throw new CortexError("invalid_request", "a binding needs a git repository; set CORTEX_SCOPE_ID instead");
  if (scopeId === undefined) rmSync(file, { force: true });
  else writePrivateFile(file, `${explicitScopeId(scopeId)}\n`);
}
