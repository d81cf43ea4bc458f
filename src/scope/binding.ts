import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { CortexError } from "../system/errors.js";
import { readUserFile, writePrivateFile } from "../system/files.js";
import type { Checkout } from "./checkout.js";
import { explicitScopeId } from "./id.js";

/**
 * The file that binds a worktree to a scope. It is in the git directory, so each worktree has its own and a cloned
 * repository cannot bring one.
 */
function bindingFile(checkout: Checkout): string | undefined {
  return checkout.git && join(checkout.git.dir, "cortex", "scope");
}

/** The first that exists counts: a worktree inside the main one has that one's binding until it gets its own. */
export function bindingFiles(checkout: Checkout): string[] {
  const { enclosing } = checkout;
  return [bindingFile(checkout) ?? [], enclosing ? join(enclosing, ".git", "cortex", "scope") : []].flat();
}

export function readBinding(checkout: Checkout): string | undefined {
  const file = bindingFiles(checkout).find(existsSync);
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
