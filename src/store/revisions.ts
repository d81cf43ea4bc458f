// Heads and their revisions. Memories have tables of their own, with a column for each field that recall filters by;
// every other kind with revisions shares `records`. These queries hide the difference.

import { sql } from "kysely";
import type { Authored } from "./authors.js";
import {
  countOf,
  idsOf,
  inBatches,
  insertRows,
  like,
  PAGE_ROWS,
  type Placement,
  pagesIn,
  type RowOf,
  rowsById,
  selectKind,
} from "./rows.js";
import { batches, type Db } from "./store.js";

/** `label` is the column that only this table of revisions has. `citing` is true of any head that cites a source. */
export const HEAD_TABLES = {
  memories: { revisions: "memory_revisions", owner: "memory_row", label: "reason", citing: sql`evidence != '[]'` },
  records: {
    revisions: "record_revisions",
    owner: "record_row",
    label: "status",
    citing: sql`state like '%"source:%'`,
  },
} as const;

export type HeadTable = keyof typeof HEAD_TABLES;
export type HeadPlacement = Placement & { table: HeadTable };
/** The columns that both tables of heads have. */
export type HeadRow = Pick<RowOf<HeadTable>, keyof RowOf<HeadTable>>;

export interface NewRevision extends Authored {
  uuid: string;
  revision: number;
  parent_uuid: string | null;
  /** JSON: the UUIDs of the rivals that this revision follows besides its parent. */
  settles: string | null;
  created_at: string;
  /** JSON. */
  state: string;
  /** Why a memory's revision was made. */
  reason?: string;
  /** Where a record stands. */
  status?: string;
}

/** `owner` is the id of the head. */
export type RevisionRow = NewRevision & { id: number; owner: number };

const PLACE = ["id", "uuid", "revision", "parent_uuid", "settles", "writer_id"] as const;
export type Lineage = Pick<RevisionRow, (typeof PLACE)[number] | "owner">;

/** Kysely cannot type a query on a table that is a parameter, so either pair of tables passes for the records'. */
const tablesOf = (table: HeadTable) => HEAD_TABLES[table] as typeof HEAD_TABLES.records;

function selectLineage(db: Db, table: HeadTable) {
  const { revisions, owner } = tablesOf(table);
  return db.selectFrom(revisions).select([...PLACE, `${owner} as owner`]);
}

const selectRevisions = (db: Db, table: HeadTable) =>
  selectLineage(db, table).select(["created_at", "written_by", "written_at", tablesOf(table).label, "state"]);

/** Returns each new row's id by its UUID. */
export async function insertHeads(db: Db, table: HeadTable, rows: readonly object[]): Promise<Map<string, number>> {
  const insert = db.insertInto(like(table)).returning(["id", "uuid"]);
  const stored = await inBatches(rows, (batch) => insert.values(batch as never).execute());
  return new Map(stored.map(({ uuid, id }) => [uuid, id]));
}

export async function insertRevisions(db: Db, table: HeadTable, rows: Omit<RevisionRow, "id">[]): Promise<void> {
  const tables = tablesOf(table);
  const values = rows.map(({ owner, reason, status, ...row }) => ({
    [tables.owner]: owner,
    [tables.label]: { reason, status }[tables.label] as string,
    ...row,
  }));
  await insertRows(db, tables.revisions, values);
}

export async function updateRevision(db: Db, table: HeadTable, id: number, set: Partial<NewRevision>): Promise<void> {
  await db.updateTable(tablesOf(table).revisions).set(set).where("id", "=", id).execute();
}

export async function deleteRevisionsBefore(db: Db, table: HeadTable, head: number, revision: number): Promise<void> {
  const { revisions, owner } = tablesOf(table);
  await db.deleteFrom(revisions).where(owner, "=", head).where("revision", "<", revision).execute();
}

export async function deleteRevisions(db: Db, table: HeadTable, ids: readonly number[]): Promise<void> {
  for (const batch of batches(ids)) await db.deleteFrom(tablesOf(table).revisions).where("id", "in", batch).execute();
}

export function revisionsByUuid(db: Db, table: HeadTable, uuids: readonly string[]): Promise<RevisionRow[]> {
  return inBatches(uuids, (batch) => selectRevisions(db, table).where("uuid", "in", batch).execute());
}

/** Newest first. */
export function revisionsOf(db: Db, table: HeadTable, head: number, limit: number): Promise<RevisionRow[]> {
  const query = selectRevisions(db, table).where(tablesOf(table).owner, "=", head);
  return query.orderBy("revision", "desc").orderBy("uuid", "desc").limit(limit).execute();
}

const inStoredOrder = (a: Lineage, b: Lineage): number => a.owner - b.owner || a.id - b.id;

/** Every revision of these heads without its state: head by head, in the order in which they were stored. */
export async function lineageOf(db: Db, table: HeadTable, heads: readonly number[]): Promise<Lineage[]> {
  const query = selectLineage(db, table);
  const rows = await inBatches(heads, (batch) => query.where(tablesOf(table).owner, "in", batch).execute());
  return rows.sort(inStoredOrder);
}

/** Every revision of the kind in a scope, a page at a time, in the order of `lineageOf`. `heads` has their owners. */
export async function* historiesIn(
  db: Db,
  kind: HeadPlacement,
  scopeKey: number,
): AsyncGenerator<{ heads: HeadRow[]; revisions: RevisionRow[] }> {
  for await (const heads of pagesIn(db, kind, scopeKey)) {
    for (const page of batches(await lineageOf(db, kind.table, idsOf(heads)), PAGE_ROWS)) {
      const revisions = await selectRevisions(db, kind.table).where("id", "in", idsOf(page)).execute();
      yield { heads, revisions: revisions.sort(inStoredOrder) };
    }
  }
}

export function headsCitingSources(db: Db, kind: HeadPlacement, scopeKey: number): Promise<HeadRow[]> {
  const query = selectKind(db, kind).selectAll().where("scope_key", "=", scopeKey);
  return query.where(HEAD_TABLES[kind.table].citing.$castTo<boolean>()).execute();
}

/** Oldest first. */
export async function contestedIn(db: Db, kind: HeadPlacement, scopeKeys: number[], limit: number): Promise<HeadRow[]> {
  const query = selectKind(db, kind).select("id").where("contested", "=", sql.lit(1));
  const ids = idsOf(await inBatches(scopeKeys, (batch) => query.where("scope_key", "in", batch).execute()));
  const first = ids.sort((a, b) => a - b).slice(0, limit);
  return (await rowsById(db, kind.table, first)).sort((a, b) => a.id - b.id);
}

export async function countContested(db: Db): Promise<number> {
  let count = 0;
  for (const table of Object.keys(HEAD_TABLES) as HeadTable[]) {
    count += await countOf(db.selectFrom(table).where("contested", "=", sql.lit(1)));
  }
  return count;
}
