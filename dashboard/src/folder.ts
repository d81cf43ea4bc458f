import type { ScopeFolder } from "../../src/model/server.js";
import { type ApiError, get } from "./api.js";
import { IS_TEAM } from "./credential.js";

const keyOf = (scope: string): string => `cortex.checkout.${scope}`;

export const chooseFolder = (scope: string, directory: string): void => localStorage.setItem(keyOf(scope), directory);

/** The checkout that was chosen for the scope, or else the likeliest one. The team server has no folders. */
export async function folderOf(scope: string): Promise<Partial<ScopeFolder>> {
  if (IS_TEAM || !scope) return {};
  const directory = localStorage.getItem(keyOf(scope)) ?? undefined;
  return get<ScopeFolder>("scopes/folder", { scope_id: scope, directory }).catch((error: ApiError) => {
    // The chosen one was removed, as a worktree is after its task.
    if (error.code === "validation") return get<ScopeFolder>("scopes/folder", { scope_id: scope });
    throw error;
  });
}
