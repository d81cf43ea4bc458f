import { dirname, isAbsolute, resolve } from "node:path";
import { actionOf } from "../../memory/actions.js";
import type { ImportedSource } from "../../memory/imported/sessions.js";
import type { Ledger } from "../../memory/ledger.js";
import { findCheckout } from "../../scope/checkout.js";
import { attempt } from "../../system/errors.js";
import { contains, slashedPath } from "../../system/real-path.js";
import { scopeOf } from "./scope.js";

/** For a session that ran in a plain folder: the repositories in it whose files these sources change. */
export async function repositoriesChanged(
  ledger: Ledger,
  directory: string,
  sources: readonly ImportedSource[],
): Promise<{ visited: string; path: string }[]> {
  const start = isAbsolute(directory) ? attempt(() => findCheckout(directory)) : undefined;
  if (!start || start.git) return [];
  const folders = sources.flatMap((source) => {
    const action = actionOf({ action: source.action ?? null });
    return action?.kind === "edit" ? dirname(resolve(start.root, action.path)) : [];
  });
  const roots = [...new Set(folders)].flatMap((folder) => {
    const checkout = attempt(() => findCheckout(folder));
    return checkout?.git && contains(start.root, checkout.root) ? checkout.root : [];
  });
  return Promise.all(
    [...new Set(roots)].map(async (root) => ({
      visited: await scopeOf(ledger, { directory: root }),
      path: slashedPath(start.root, root),
    })),
  );
}
