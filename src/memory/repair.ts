// The part of a repair that needs to know the kinds. A head is a copy of a revision, so either can stand in for the other.
import { logEveryRow } from "../store/changes.js";
import { indexCitations } from "../store/citations.js";
import {
  type HeadRow,
  type HeadTable,
  insertHeads,
  insertRevisions,
  type Lineage,
  lineageOf,
  revisionsOf,
} from "../store/revisions.js";
import { idsOf, pagesIn, updateRow } from "../store/rows.js";
import type { Rebuild } from "../store/schema/migrate.js";
import { knownScopes } from "../store/scopes.js";
import { type Repaired, repairDatabase, type TableOutcome } from "../store/sqlite/repair.js";
import type { Row } from "../store/sqlite/salvage.js";
import type { Db } from "../store/store.js";
import { everyScope } from "../store/sync-state.js";
import { owns, type RevisedKind } from "./kinds/kind.js";
import { MEMORIES } from "./kinds/memory.js";
import { KINDS, REVISED_KINDS } from "./kinds/registry.js";
import { contentOf, headColumns } from "./revisions.js";

export type { Repaired, TableOutcome };

async function restoreHead(db: Db, kind: RevisedKind, { id, uuid, scope_key, ...known }: Row): Promise<void> {
  const [newest] = await revisionsOf(db, kind.table, id, 1);
  if (!newest || uuid === undefined || scope_key === undefined) return;
  const birth = { id, uuid, scope_key, session_id: "", created_at: known.created_at ?? newest.created_at };
  const identity = kind.variants && { kind: known.kind, name: known.name ?? "" };
  await insertHeads(db, kind.table, [{ ...birth, ...identity, ...headColumns(kind, newest) }]);
}

/** A head from a backup may be behind its revisions, and the revision that a head is a copy of may be lost. */
async function reconcile(db: Db, kind: RevisedKind, head: HeadRow, lineage: Lineage[]): Promise<void> {
  const { id: owner, revision_uuid: uuid, revision } = head;
  if (!lineage.some((each) => each.uuid === uuid)) {
    const parent_uuid = lineage.findLast((each) => each.revision < revision)?.uuid ?? null;
    const place = { owner, uuid, revision, parent_uuid, settles: null, created_at: head.updated_at };
    const reason = revision === 1 ? "create" : "update";
    await insertRevisions(db, kind.table, [{ ...place, reason, ...contentOf(kind.versionOf(head)) }]);
  }
  if (head.rivals || !lineage.some((each) => each.revision > revision)) return;
  const [newest] = await revisionsOf(db, kind.table, owner, 1);
  if (newest) await updateRow(db, kind.table, head, headColumns(kind, newest));
}

async function mendHeads(db: Db, table: HeadTable, lost: Row[]): Promise<void> {
  const kinds = REVISED_KINDS.filter((kind) => kind.table === table);
  for (const row of lost) {
    const kind = kinds.find((each) => owns(each, row));
    if (kind) await restoreHead(db, kind, row);
  }
  for (const { id } of await everyScope(db)) {
    for (const kind of kinds) {
      for await (const heads of pagesIn(db, kind, id)) {
        const lineage = await lineageOf(db, table, idsOf(heads));
        for (const head of heads) {
          await reconcile(
            db,
            kind,
            head,
            lineage.filter(({ owner }) => owner === head.id),
          );
        }
      }
    }
  }
}

async function relog(db: Db): Promise<void> {
  for (const { id } of await knownScopes(db))
    for (const kind of KINDS) await logEveryRow(db, kind, { op: "put", of: id });
}

const CITED_PATHS: Rebuild = {
  name: "cited paths",
  async run(db) {
    for (const { id } of await knownScopes(db)) {
      for await (const page of pagesIn(db, MEMORIES, id))
        for (const row of page) await indexCitations(db, row, { isNew: true });
    }
  },
};

/** `rebuilds` are those that the database is opened with. `from` is a backup to try first. */
export const repair = (file: string, rebuilds: readonly Rebuild[], from?: string): Promise<Repaired> =>
  repairDatabase(file, { mendHeads, relog, rebuilds: [...rebuilds, CITED_PATHS], from });
