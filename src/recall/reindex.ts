import type { Ledger, ScopeWrite } from "../memory/ledger.js";
import { recallableAfter } from "../store/memories.js";
import { sourcesAfter } from "../store/sources.js";

const PAGE = 2000;

async function rebuild({ db, scope, projection }: ScopeWrite): Promise<number> {
  await projection.clear(db, scope.id);
  let items = 0;
  for (let after: number | undefined = 0; after !== undefined; ) {
    const rows = await sourcesAfter(db, scope.id, after, PAGE);
    await projection.add(
      db,
      scope.id,
      rows.map((row) => ({ kind: "source", row })),
    );
    items += rows.length;
    after = rows.at(-1)?.position;
  }
  for (let after: number | undefined = 0; after !== undefined; ) {
    const rows = await recallableAfter(db, scope.id, after, PAGE);
    await projection.add(
      db,
      scope.id,
      rows.map((row) => ({ kind: "memory", row })),
    );
    items += rows.length;
    after = rows.at(-1)?.id;
  }
  return items;
}

/**
 * Rebuilds a scope's indexes from its sources and memories, and returns how many there are. It is one transaction,
 * so searches use the old keyword index until the new one is whole. Vectors follow in the background.
 */
export function reindexScope(ledger: Ledger, scopeId: string): Promise<number> {
  return ledger.write(scopeId, rebuild, "admin");
}
