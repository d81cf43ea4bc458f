import type { Ledger } from "../memory/ledger.js";
import { memoryPages, type Projection, sourcePages } from "../memory/projection.js";
import type { Rebuild } from "../store/schema/migrate.js";
import { knownScopes } from "../store/scopes.js";
import type { Db } from "../store/store.js";
import { keywordProjection } from "./index/projection.js";

export async function rebuild(db: Db, scopeKey: number, projection: Projection): Promise<number> {
  await projection.clear(db, scopeKey);
  let items = 0;
  for (const pages of [sourcePages, memoryPages]) {
    for await (const page of pages(db, scopeKey)) {
      await projection.add(db, scopeKey, page);
      items += page.length;
    }
  }
  return items;
}

/**
 * Rebuilds a scope's indexes from its sources and memories, and returns how many there are. It is one transaction,
 * so searches use the old keyword index until the new one is whole. Vectors follow in the background.
 */
export function reindexScope(ledger: Ledger, scopeId: string): Promise<number> {
  return ledger.write(scopeId, ({ db, scope, projection }) => rebuild(db, scope.id, projection), "admin");
}

/** Raise the number when what is indexed, or how, changes. Existing databases are then reindexed as they open. */
export const SEARCH_INDEX: Rebuild = {
  name: "search index 2",
  async run(db) {
    for (const scope of await knownScopes(db)) await rebuild(db, scope.id, keywordProjection);
  },
};
