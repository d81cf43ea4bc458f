import type { Insertable, Selectable } from "kysely";
import type { Tables } from "./migrations.js";
import type { Db, PublicId } from "./store.js";

export type RecordRow = Selectable<Tables["records"]>;
export type RecordRevisionRow = Selectable<Tables["record_revisions"]>;

/** The status of a handoff that sync has folded into another of the same line. Lists leave it out. */
export const FOLDED = "folded";

export interface RecordFilter {
  kinds: readonly string[];
  statuses?: readonly string[];
  name?: string;
  sessionId?: string;
  limit: number;
  offset?: number;
}

export function recordById(db: Db, id: PublicId): Promise<RecordRow | undefined> {
  return db
    .selectFrom("records")
    .selectAll()
    .where(typeof id === "number" ? "id" : "uuid", "=", id)
    .executeTakeFirst();
}

/** Most recently changed first. */
export function recordsIn(db: Db, scopeKey: number, filter: RecordFilter): Promise<RecordRow[]> {
  let query = db.selectFrom("records").selectAll().where("scope_key", "=", scopeKey).where("kind", "in", filter.kinds);
  query = filter.statuses ? query.where("status", "in", filter.statuses) : query.where("status", "!=", FOLDED);
  if (filter.name !== undefined) query = query.where("name", "=", filter.name);
  if (filter.sessionId !== undefined) query = query.where("session_id", "=", filter.sessionId);
  return query
    .orderBy("updated_at", "desc")
    .orderBy("id", "desc")
    .limit(filter.limit)
    .offset(filter.offset ?? 0)
    .execute();
}

export function insertRecord(db: Db, row: Insertable<Tables["records"]>): Promise<RecordRow> {
  return db.insertInto("records").values(row).returningAll().executeTakeFirstOrThrow();
}

export function updateRecordHead(db: Db, id: number, head: Partial<Omit<RecordRow, "id">>): Promise<RecordRow> {
  return db.updateTable("records").set(head).where("id", "=", id).returningAll().executeTakeFirstOrThrow();
}

export async function insertRecordRevision(db: Db, row: Insertable<Tables["record_revisions"]>): Promise<void> {
  await db.insertInto("record_revisions").values(row).execute();
}

/** Newest first. */
export function recordRevisionsOf(db: Db, recordRow: number, limit: number): Promise<RecordRevisionRow[]> {
  const query = db.selectFrom("record_revisions").selectAll().where("record_row", "=", recordRow);
  return query.orderBy("revision", "desc").orderBy("uuid", "desc").limit(limit).execute();
}

export async function deleteRecordRevisionsBefore(db: Db, recordRow: number, revision: number): Promise<void> {
  await db
    .deleteFrom("record_revisions")
    .where("record_row", "=", recordRow)
    .where("revision", "<", revision)
    .execute();
}
