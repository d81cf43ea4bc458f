// A session in a plain folder is stored once, in that folder's scope. A visit leads to it from a repository in the folder.
import { aliasesOf } from "../store/scopes.js";
import { insertVisit, visitsTo } from "../store/visits.js";
import type { Ledger } from "./ledger.js";

export const noteVisit = ({ store }: Ledger, visit: Parameters<typeof insertVisit>[1]): Promise<void> =>
  store.write((db) => insertVisit(db, visit));

/** The sessions that worked in this scope's repository from elsewhere, by the scope that holds them. Newest first. */
export function visitorsOf(ledger: Ledger, scopeId: string): Promise<Map<string, string[]>> {
  return ledger.read(scopeId, async (db, scope) => {
    const names = scope ? [scope.scope_id, ...(await aliasesOf(db, scope.id))] : [scopeId];
    const visitors = new Map<string, string[]>();
    for (const { scope_id, session_id } of await visitsTo(db, names)) {
      if (names.includes(scope_id) || !ledger.access(scope_id, "read")) continue;
      visitors.set(scope_id, [...(visitors.get(scope_id) ?? []), session_id]);
    }
    return visitors;
  });
}
