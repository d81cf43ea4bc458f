// History lands in a folder's own `local:` scope when the folder had no remote yet, or is gone. This finds the
// repository that such a scope belongs with.
import { existsSync, readdirSync } from "node:fs";
import { basename, dirname, isAbsolute, join } from "node:path";
import { branchesIn } from "../../memory/imported/sessions.js";
import type { Ledger } from "../../memory/ledger.js";
import { findCheckout } from "../../scope/checkout.js";
import { commitOfBranch } from "../../scope/git.js";
import { attempt } from "../../system/errors.js";
import { readUserFile } from "../../system/files.js";
import { contains } from "../../system/real-path.js";
import { scopeOf } from "./scope.js";

export interface Folder {
  scope_id: string;
  directory: string;
}

/** Branches that most repositories have, so that they tell none from another. */
const COMMON_BRANCH = /^(?:main|master|trunk|dev|develop|development|staging|production|release|gh-pages)$/;

/** git lists a worktree that was deleted by hand until it is pruned. */
function listsWorktree(common: string, directory: string): boolean {
  return (attempt(() => readdirSync(join(common, "worktrees"))) ?? []).some((name) => {
    const marker = attempt(() => readUserFile(join(common, "worktrees", name, "gitdir")))?.trim();
    return marker !== undefined && isAbsolute(marker) && contains(dirname(marker), directory);
  });
}

/** As in `shop-fix`, `shop.worktrees/fix`, `worktrees/1f2e/shop` and `workspaces/shop/fix`. */
function isNamedAfter(directory: string, name: string): boolean {
  const parts = directory.toLowerCase().split(/[\\/]/).slice(-2);
  return parts.some((part) => part.startsWith(name.toLowerCase()) && /^(?:[-_.]|$)/.test(part.slice(name.length)));
}

/**
 * The scopes that the history of `stray` seems to belong with, among the `known` folders. `sure` says that it is the
 * same folder or a worktree of it, and not merely a likeness.
 */
export async function homesOf(
  ledger: Ledger,
  stray: Folder,
  known: readonly Folder[],
): Promise<{ homes: string[]; sure: boolean }> {
  const { scope_id, directory } = stray;
  const today = await scopeOf(ledger, { directory });
  if (today !== scope_id) return { homes: [today], sure: true };
  const others = known.filter((folder) => folder.scope_id !== scope_id);
  const remotes = others.filter((folder) => folder.scope_id.startsWith("git:"));
  const answer = (folders: Folder[], sure: boolean) => ({
    homes: [...new Set(folders.map((each) => each.scope_id))],
    sure,
  });
  const sameFolder = remotes.filter((folder) => folder.directory === directory);
  // A folder that is there today and has no remote may hold another project by now.
  const isGone = !isAbsolute(directory) || !existsSync(directory);
  if (sameFolder.length > 0 || !isGone) return answer(sameFolder, isGone);

  const repositories = others.flatMap((folder) => {
    const checkout =
      isAbsolute(folder.directory) && existsSync(folder.directory) ? findCheckout(folder.directory) : undefined;
    return checkout?.git ? { ...folder, checkout, common: dirname(checkout.git.configFile) } : [];
  });
  const listing = repositories.filter(({ common }) => listsWorktree(common, directory));
  if (listing.length > 0) return answer(listing, true);
  const branches = (await branchesIn(ledger, scope_id)).filter((branch) => !COMMON_BRANCH.test(branch));
  const likenesses = [
    repositories.filter(({ checkout }) => branches.some((branch) => commitOfBranch(checkout, branch))),
    [
      ...remotes.filter((folder) => isNamedAfter(directory, basename(folder.scope_id))),
      ...repositories.filter(({ checkout }) => isNamedAfter(directory, basename(checkout.repository))),
    ],
    remotes.filter(
      (folder) => isAbsolute(directory) && isAbsolute(folder.directory) && contains(folder.directory, directory),
    ),
  ];
  return answer(likenesses.find((folders) => folders.length > 0) ?? [], false);
}
