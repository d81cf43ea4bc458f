// A laptop's scopes and aliases, as sync needs them.
import { logHeads } from "../../store/changes.js";
import { findScope, type ScopeRow } from "../../store/scopes.js";
import { dropAlias, everyScope } from "../../store/sync-state.js";
import type { Ledger } from "../ledger.js";
import { mergeScopes } from "../merge.js";

/** `end` is where the scope's log ended when it was read. */
export type LoggedScope = ScopeRow & { end: number };

/** Those of the scopes that are here, and are no alias. */
export function scopesToPush({ store }: Ledger, among: ReadonlyMap<string, unknown>): Promise<LoggedScope[]> {
  return store.read(async (db) => {
    const scopes = (await everyScope(db)).filter((scope) => !scope.merged_into && among.has(scope.scope_id));
    const heads = await logHeads(db, scopes);
    return scopes.map((scope) => ({ ...scope, end: heads.get(scope.id)?.id ?? 0 }));
  });
}

export const isNameOf = async ({ store }: Ledger, scopeId: string, scope: ScopeRow): Promise<boolean> =>
  (await store.read((db) => findScope(db, scopeId)))?.id === scope.id;

/** Each alias, with the scope that it was merged into. */
export async function localMerges({ store }: Ledger): Promise<[from: string, into: string][]> {
  const scopes = await store.read(everyScope);
  const names = new Map(scopes.map(({ id, scope_id }) => [id, scope_id]));
  return scopes.flatMap(({ scope_id, merged_into }) => (merged_into ? [[scope_id, names.get(merged_into) ?? ""]] : []));
}

/** Repeats here a merge that was made on the server. */
export async function followMerge(ledger: Ledger, from: string, into: string): Promise<void> {
  const source = await ledger.store.read((db) => findScope(db, from));
  if (source && source.scope_id !== from) return;
  // Merged the other way round here: the server's name wins.
  if (source && (await isNameOf(ledger, into, source))) await ledger.store.write((db) => dropAlias(db, into));
  // A checkout may still resolve to the old id, so it becomes an alias even if it held nothing here.
  await ledger.write(from, async () => undefined);
  await mergeScopes(ledger, from, into);
}
