// The kinds that live in `records`, such as handoffs and candidates.

import { type RecordFilter, type RecordRow, recordsIn } from "../store/records.js";
import { revisionsOf } from "../store/revisions.js";
import { pagesIn, updateRow } from "../store/rows.js";
import type { Rebuild } from "../store/schema/migrate.js";
import { knownScopes } from "../store/scopes.js";
import { locate, refuseHidden, type Target } from "./ids.js";
import { finderOf, type RecordKind } from "./kinds/kind.js";
import { REVISED_KINDS } from "./kinds/registry.js";
import type { Ledger, ScopeWrite } from "./ledger.js";
import { headColumns } from "./revisions.js";

const MAX_ROWS = 100;

/** Records as they are shown, with what they point to. */
export async function viewsOf<View>(
  kind: RecordKind<object, View>,
  { store, db, scope, writer }: Pick<ScopeWrite, "store" | "db" | "scope" | "writer">,
  rows: readonly RecordRow[],
  { past = false } = {},
): Promise<View[]> {
  const views: View[] = [];
  for (const row of rows) {
    const view = kind.view(store, scope.scope_id, row);
    views.push((await kind.complete?.(db, scope.id, view, { past, writer })) ?? view);
  }
  return views;
}

/** A record as it is now, with what it was at each revision, newest first. */
export function readRecord<View>(
  kind: RecordKind<object, View>,
  ledger: Ledger,
  target: Target,
): Promise<View & { history: View[] }> {
  return ledger.store.read(async (db) => {
    const { row, scope } = await locate(ledger, db, kind.name, target, finderOf<RecordRow>(kind));
    refuseHidden(kind.name, target, row);
    const revisions = await revisionsOf(db, kind.table, row.id, MAX_ROWS);
    const versions = revisions.map((revision) => ({ ...row, ...headColumns(kind, revision) }));
    const place = { store: ledger.store, db, scope, writer: ledger.writer };
    const [now] = await viewsOf(kind, place, [row]);
    return { ...(now as View), history: await viewsOf(kind, place, versions, { past: true }) };
  });
}

export function listRecords<View>(
  kind: RecordKind<object, View>,
  ledger: Ledger,
  scopeId: string,
  { kinds = kind.variants, limit = MAX_ROWS, ...filter }: Partial<RecordFilter>,
): Promise<View[]> {
  return ledger.read(scopeId, async (db, scope) => {
    if (!scope) return [];
    const rows = await recordsIn(db, scope.id, { ...filter, kinds, limit, visible: true });
    return viewsOf(kind, { store: ledger.store, db, scope, writer: ledger.writer }, rows);
  });
}

/**
 * Computes each record's columns from its state again. Format 1 kept the identity that a candidate had when it was
 * proposed, whatever a reviewer made of it.
 */
export const RECORD_HEADS: Rebuild = {
  name: "record heads 2",
  async run(db) {
    for (const scope of await knownScopes(db)) {
      for (const kind of REVISED_KINDS.filter(({ table }) => table === "records")) {
        for await (const page of pagesIn(db, kind, scope.id)) {
          for (const row of page)
            await updateRow(db, kind.table, row, kind.columns(kind.versionOf(row), row.updated_at));
        }
      }
    }
  },
};
