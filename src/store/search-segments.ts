import { type Selectable, sql } from "kysely";
import { insertRows } from "./rows.js";
import { batches, type Db, type Tables } from "./store.js";

export type SegmentRow = Selectable<Tables["search_segments"]>;
export type SegmentHead = Pick<SegmentRow, (typeof HEAD)[number]>;
export type SegmentSize = Pick<SegmentRow, "id" | "bytes">;
export type BlockRow = Omit<Selectable<Tables["search_blocks"]>, "id">;

const HEAD = ["id", "first_entry", "last_entry", "bytes", "removed"] as const;

const headsOf = (db: Db, scopeKey: number) =>
  db.selectFrom("search_segments").select(HEAD).where("scope_key", "=", scopeKey);

/** Oldest first. */
export function segmentHeads(db: Db, scopeKey: number): Promise<SegmentHead[]> {
  return headsOf(db, scopeKey).orderBy("first_entry").execute();
}

/** Newest first. */
export function newestSegments(db: Db, scopeKey: number, limit: number): Promise<SegmentSize[]> {
  const query = db.selectFrom("search_segments").select(["id", "bytes"]).where("scope_key", "=", scopeKey);
  // Every write asks this, and SQLite prepares a statement again each time that its limit is bound.
  return query.orderBy("first_entry", "desc").limit(sql.lit(limit)).execute();
}

export function segmentHolding(db: Db, scopeKey: number, entry: number): Promise<SegmentHead> {
  const query = headsOf(db, scopeKey).where("first_entry", "<=", entry);
  return query.orderBy("first_entry", "desc").limit(1).executeTakeFirstOrThrow();
}

/** Oldest first. */
export async function segmentsById(db: Db, ids: readonly number[]): Promise<SegmentRow[]> {
  if (ids.length === 0) return [];
  const rows = await db.selectFrom("search_segments").selectAll().where("id", "in", ids).execute();
  return rows.sort((a, b) => a.first_entry - b.first_entry);
}

export async function insertSegment(db: Db, row: Omit<SegmentRow, "id">, blocks: readonly Buffer[]): Promise<void> {
  const { id } = await db.insertInto("search_segments").values(row).returning("id").executeTakeFirstOrThrow();
  const rows = blocks.map((postings, number) => ({ segment_id: id, number, postings }));
  await insertRows(db, "search_blocks", rows);
}

export async function deleteSegments(db: Db, ids: readonly number[]): Promise<void> {
  await db.deleteFrom("search_segments").where("id", "in", ids).execute();
}

export async function setRemoved(db: Db, id: number, removed: string): Promise<void> {
  await db.updateTable("search_segments").set({ removed }).where("id", "=", id).execute();
}

const blocks = (db: Db) => db.selectFrom("search_blocks").select(["segment_id", "number", "postings"]);

/** In order within each segment. */
export function allBlocks(db: Db, segmentIds: readonly number[]): Promise<BlockRow[]> {
  return blocks(db).where("segment_id", "in", segmentIds).orderBy("segment_id").orderBy("number").execute();
}

/** `wanted` pairs a segment with the numbers of its blocks. */
export async function someBlocks(db: Db, wanted: readonly (readonly [number, number[]])[]): Promise<BlockRow[]> {
  const found: BlockRow[] = [];
  for (const batch of batches(wanted, 50)) {
    const query = blocks(db).where((where) =>
      where.or(batch.map(([id, numbers]) => where("segment_id", "=", id).and("number", "in", numbers))),
    );
    found.push(...(await query.execute()));
  }
  return found;
}
