// How scopes are named to a person: a folder's by that folder, and two that belong together with the way to join them.
import { explainEmpty, type ScopeStatus } from "../model/scope.js";
import { otherNames } from "../scope/other-names.js";
import type { Project } from "../scope/project.js";
import { shellWord } from "../text/shell-word.js";
import type { Ledger } from "./ledger.js";
import { folderName } from "./scopes.js";

/** The id, and after that of a `local:` scope its folder's name, where this machine knows it. */
export async function scopeLabel(ledger: Ledger, scopeId: string): Promise<string> {
  const folder = await ledger.store.read((db) => folderName(db, scopeId));
  return folder ? `${scopeId} (${folder})` : scopeId;
}

/** The scope that other clones have stays, since it is the one that teammates sync. Otherwise the project's does. */
export async function joinCommand(
  { checkout, scope }: Pick<Project, "checkout" | "scope">,
  other: string,
): Promise<string> {
  const isShared = (await otherNames(checkout)).some(({ scope_id }) => scope_id === other);
  const ids = isShared ? [scope.scope_id, other] : [other, scope.scope_id];
  return `cortex scope merge ${ids.map(shellWord).join(" ")}`;
}

/** What a person is told in place of an empty result. */
export async function describeEmpty(
  ledger: Ledger,
  project: Pick<Project, "checkout" | "scope">,
  { known, similar }: ScopeStatus,
  what?: string,
): Promise<string> {
  const [own = "", ...others] = await Promise.all(
    [project.scope.scope_id, ...similar].map((id) => scopeLabel(ledger, id)),
  );
  const fact = explainEmpty(own, { known, similar: others }, what);
  // An id that was typed is likelier to be a slip than a second home of the project.
  if (!similar[0] || project.scope.rule === "explicit") return fact;
  return `${fact}\nTo join them: ${await joinCommand(project, similar[0])}`;
}
