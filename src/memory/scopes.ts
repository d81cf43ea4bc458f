import { existsSync } from "node:fs";
import { basename } from "node:path";
import type { Right } from "../model/rights.js";
import { explainEmpty, type ScopeStatus, type ScopeSummary } from "../model/scope.js";
import { findCheckout } from "../scope/checkout.js";
import { otherNames } from "../scope/other-names.js";
import type { Project } from "../scope/project.js";
import { pathScopeId } from "../scope/resolve.js";
import { lookAlikes } from "../scope/similar.js";
import { checkoutsOf, insertCheckout } from "../store/checkouts.js";
import {
  aliasesOf,
  allAliases,
  countScopes,
  distinctFrom,
  insertDistinct,
  insertScopeFolder,
  knownScopeIds,
  knownScopes,
  type ScopeCounts,
  type ScopeRow,
  scopesOfSameFolder,
} from "../store/scopes.js";
import type { Db } from "../store/store.js";
import { CortexError } from "../system/errors.js";
import type { Ledger } from "./ledger.js";

const MAX_SIMILAR = 5;
const NO_COUNTS: ScopeCounts = {
  sources: 0,
  actions: 0,
  memories: 0,
  retired: 0,
  links: 0,
  sessions: 0,
  active_sessions: 0,
};

export async function readableScopes(ledger: Ledger, db: Db): Promise<ScopeRow[]> {
  return (await knownScopes(db)).filter((scope) => ledger.access(scope.scope_id, "read"));
}

/** The one scope that is named, if it holds anything; without a name, all that the caller may read. */
export async function scopesFor(ledger: Ledger, db: Db, scopeId: string | undefined): Promise<ScopeRow[]> {
  if (scopeId === undefined) return readableScopes(ledger, db);
  const scope = await ledger.find(db, scopeId);
  return scope ? [scope] : [];
}

/** The ids of `scopesFor`, with an alias replaced by the scope that it leads to. */
export async function scopeIdsFor(ledger: Ledger, scopeId?: string): Promise<string[]> {
  return (await ledger.store.read((db) => scopesFor(ledger, db, scopeId))).map((scope) => scope.scope_id);
}

/** Scopes with data that this scope's folder had before it got a remote, or under another remote. */
export async function formerScopes(ledger: Ledger, db: Db, scopeId: string): Promise<string[]> {
  const current = (await ledger.find(db, scopeId))?.scope_id;
  const former = new Set<string>();
  for (const id of new Set((await scopesOfSameFolder(db, scopeId)).flatMap((row) => [row.folder, row.scope_id]))) {
    const scope = ledger.access(id, "read") ? await ledger.find(db, id) : undefined;
    if (scope && scope.scope_id !== current) former.add(scope.scope_id);
  }
  return lessDistinct(db, scopeId, [...former]);
}

async function lessDistinct(db: Db, scopeId: string, others: string[]): Promise<string[]> {
  const distinct = others.length > 0 ? await distinctFrom(db, scopeId) : undefined;
  return others.filter((id) => !distinct?.has(id));
}

/** Ends every warning that one of the two may be the other. */
export function markDistinct(ledger: Ledger, scopeId: string, otherId: string): Promise<void> {
  return ledger.store.write(async (db) => {
    const one = await requireKnownScope(ledger, db, scopeId, "review");
    const other = await requireKnownScope(ledger, db, otherId, "review");
    await insertDistinct(db, one.scope_id, other.scope_id);
  });
}

/** Scopes with data that other clones of this scope's repository have, and with `upstream` those of a fork's origin. */
export async function scopesOfOtherClones(
  ledger: Ledger,
  db: Db,
  scopeId: string,
  upstream: boolean,
): Promise<string[]> {
  if (!/^(?:git|local):/.test(scopeId)) return [];
  const root = (await checkoutsOf(db, [scopeId])).findLast((each) => existsSync(each));
  const names = root ? await otherNames(findCheckout(root)) : [];
  const current = (await ledger.find(db, scopeId))?.scope_id;
  const found: string[] = [];
  for (const name of names.filter((each) => (upstream || !each.upstream) && ledger.access(each.scope_id, "read"))) {
    const scope = await ledger.find(db, name.scope_id);
    if (scope && scope.scope_id !== current) found.push(scope.scope_id);
  }
  return lessDistinct(db, scopeId, found);
}

/** The name of the folder of which a `local:` id is the hash. */
export async function folderName(db: Db, scopeId: string): Promise<string | undefined> {
  if (!scopeId.startsWith("local:")) return undefined;
  const roots = await checkoutsOf(db, [scopeId]);
  const root = roots.find((each) => pathScopeId({ root: each, repository: each }) === scopeId) ?? roots[0];
  return root && (basename(root) || root);
}

/** What someone who names this scope may have meant: its former scopes, then those of `others` with a like name. */
export async function similarScopes(ledger: Ledger, db: Db, scopeId: string, others: string[]): Promise<string[]> {
  const alike = await lessDistinct(db, scopeId, lookAlikes(scopeId, others));
  const similar = new Set([...(await formerScopes(ledger, db, scopeId)), ...alike]);
  return [...similar].slice(0, MAX_SIMILAR);
}

/** Reads the list of all scopes, so recall asks for it only when it has found nothing. */
export async function scopeStatus(ledger: Ledger, db: Db, scopeId: string): Promise<ScopeStatus> {
  const own = await ledger.find(db, scopeId);
  const others = (await knownScopeIds(db)).filter((id) => id !== own?.scope_id && ledger.access(id, "read"));
  const clones = others.length > 0 ? await scopesOfOtherClones(ledger, db, scopeId, true) : [];
  const similar = new Set([...clones, ...(await similarScopes(ledger, db, scopeId, others))]);
  return { known: own !== undefined, similar: [...similar].slice(0, MAX_SIMILAR) };
}

export const readScopeStatus = (ledger: Ledger, scopeId: string): Promise<ScopeStatus> =>
  ledger.store.read((db) => scopeStatus(ledger, db, scopeId));

export async function requireKnownScope(ledger: Ledger, db: Db, scopeId: string, right: Right): Promise<ScopeRow> {
  const scope = await ledger.find(db, scopeId, right);
  if (!scope) throw new CortexError("not_found", explainEmpty(scopeId, await scopeStatus(ledger, db, scopeId)));
  return scope;
}

/**
 * Remembers which scope a folder resolved to, so that it can be named after the folder's remote has changed, and
 * where the scope's code is.
 */
export async function noteProject(
  ledger: Ledger,
  { checkout, scope }: Pick<Project, "checkout" | "scope">,
): Promise<void> {
  const { scope_id, rule } = scope;
  const folder = rule === "remote" || rule === "path" ? pathScopeId(checkout) : undefined;
  const noted = await ledger.store.read(
    async (db) =>
      (await checkoutsOf(db, [scope_id])).includes(checkout.root) &&
      (!folder || (await scopesOfSameFolder(db, scope_id)).some((row) => row.folder === folder)),
  );
  if (noted) return;
  await ledger.store.write(async (db) => {
    if (folder) await insertScopeFolder(db, folder, scope_id);
    await insertCheckout(db, { scope_id, root: checkout.root, explicit: Number(rule === "explicit") });
  });
}

/** The folders on this machine in which a scope has been used, the likeliest to hold its code first. */
export function foldersOf(ledger: Ledger, scopeId: string): Promise<string[]> {
  return ledger.read(scopeId, async (db, scope) => {
    const names = scope ? [scope.scope_id, ...(await aliasesOf(db, scope.id))] : [scopeId];
    return (await checkoutsOf(db, names)).filter((root) => existsSync(root));
  });
}

export async function summariseScopes(ledger: Ledger, db: Db, scopes: readonly ScopeRow[]): Promise<ScopeSummary[]> {
  const aliases = (await allAliases(db)).filter(({ scope_id }) => ledger.access(scope_id, "read"));
  const counts = await countScopes(db, scopes);
  const folders: (string | undefined)[] = [];
  for (const { scope_id } of scopes) folders.push(await folderName(db, scope_id));
  return scopes.map(({ id, scope_id }, index) => ({
    scope_id,
    ...(folders[index] && { folder: folders[index] }),
    aliases: aliases.filter(({ merged_into }) => merged_into === id).map((alias) => alias.scope_id),
    ...(counts[index] as ScopeCounts),
  }));
}

export function listScopes(ledger: Ledger): Promise<ScopeSummary[]> {
  return ledger.store.read(async (db) => summariseScopes(ledger, db, await readableScopes(ledger, db)));
}

export function describeScope(ledger: Ledger, scopeId: string): Promise<ScopeSummary & { scope: ScopeStatus }> {
  return ledger.read(scopeId, async (db, scope) => {
    const [summary = { scope_id: scopeId, aliases: [], ...NO_COUNTS }] = await summariseScopes(
      ledger,
      db,
      scope ? [scope] : [],
    );
    return { ...summary, scope: await scopeStatus(ledger, db, scopeId) };
  });
}
