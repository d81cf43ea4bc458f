import type { Expression, ExpressionBuilder, Selectable, SqlBool } from "kysely";
import { idsOf, inBatches, rowOfKind } from "./rows.js";
import type { Db, PublicId, Tables } from "./store.js";

export type MemoryRow = Selectable<Tables["memories"]>;

/** Not retired, not hidden, and not superseded by a memory that is itself still active. */
export function isRecallable(where: ExpressionBuilder<Tables, "memories">): Expression<SqlBool> {
  const successors = where
    .selectFrom("links")
    .innerJoin("memories as newer", "newer.id", "links.from_row")
    .select("links.id")
    .whereRef("links.to_row", "=", "memories.id")
    .where("links.type", "=", "supersedes")
    .where("newer.retired_at", "is", null);
  return where.and([
    where("memories.retired_at", "is", null),
    where("memories.hidden_at", "is", null),
    where.not(where.exists(successors)),
  ]);
}

export const memoryById = (db: Db, id: PublicId) => rowOfKind(db, { table: "memories" }, id);

export async function recallableAmong(db: Db, ids: readonly number[]): Promise<MemoryRow[]> {
  if (ids.length === 0) return [];
  return db.selectFrom("memories").selectAll().where("id", "in", ids).where(isRecallable).orderBy("id").execute();
}

/** A page of a scope's recallable memories, in the order of their ids. */
export function recallableAfter(db: Db, scopeKey: number, afterId: number, limit: number): Promise<MemoryRow[]> {
  return db
    .selectFrom("memories")
    .selectAll()
    .where("scope_key", "=", scopeKey)
    .where("id", ">", afterId)
    .where(isRecallable)
    .orderBy("id")
    .limit(limit)
    .execute();
}

/** Memories with this topic key or fingerprint that are not retired, most recently changed first. */
export async function activeMemoriesWith(
  db: Db,
  scopeKey: number,
  match: { column: "topic_key" | "fingerprint"; value: string; personal: number },
  { superseded = true } = {},
): Promise<MemoryRow[]> {
  const active = await db
    .selectFrom("memories")
    .selectAll()
    .where("scope_key", "=", scopeKey)
    .where(match.column, "=", match.value)
    .where("personal", "=", match.personal)
    .where("retired_at", "is", null)
    .execute();
  // A second query, because most saves match nothing and then need not pay for the one on links.
  const rows = superseded ? active : await recallableAmong(db, idsOf(active));
  // Sorted here: an ORDER BY tempts the planner to walk the whole scope by time.
  return rows.sort((a, b) => b.updated_at.localeCompare(a.updated_at) || b.id - a.id);
}

export interface MemoryFilter {
  types?: readonly string[];
  personal?: boolean;
  sessionId?: string;
  /** Only memories that cite code. */
  citing?: boolean;
  /** Default: `active`, which includes superseded memories. */
  state?: "active" | "recallable" | "retired";
  /** Only memories created before or after this one; `after` lists oldest first. */
  before?: MemoryRow;
  after?: MemoryRow;
  limit: number;
  offset?: number;
}

/** Newest first. */
export async function memoriesIn(db: Db, scopeKeys: readonly number[], filter: MemoryFilter): Promise<MemoryRow[]> {
  if (scopeKeys.length === 0) return [];
  let query = db.selectFrom("memories").selectAll().where("scope_key", "in", scopeKeys).where("hidden_at", "is", null);
  query =
    filter.state === "recallable"
      ? query.where(isRecallable)
      : query.where("retired_at", filter.state === "retired" ? "is not" : "is", null);
  if (filter.types) query = query.where("type", "in", filter.types);
  if (filter.personal !== undefined) query = query.where("personal", "=", Number(filter.personal));
  if (filter.sessionId !== undefined) query = query.where("session_id", "=", filter.sessionId);
  if (filter.citing) query = query.where("citations", "!=", "[]");
  const anchor = filter.before ?? filter.after;
  if (anchor) {
    query = query.where((where) =>
      where(where.refTuple("created_at", "id"), filter.before ? "<" : ">", where.tuple(anchor.created_at, anchor.id)),
    );
  }
  const direction = filter.after ? "asc" : "desc";
  return query
    .orderBy("created_at", direction)
    .orderBy("id", direction)
    .limit(filter.limit)
    .offset(filter.offset ?? 0)
    .execute();
}

/** For each of these memories that was ever personal, the number of the last revision in which it was. */
export async function lastPersonalRevisions(db: Db, memoryRows: readonly number[]): Promise<Map<number, number>> {
  const query = db
    .selectFrom("memory_revisions")
    .select(["memory_row", db.fn.max("memory_revisions.revision").as("revision")])
    // Inside a JSON string the quotes would be escaped, so only the field itself matches.
    .where("state", "like", '%"personal":true%')
    .groupBy("memory_row");
  const rows = await inBatches(memoryRows, (batch) => query.where("memory_row", "in", batch).execute());
  return new Map(rows.map((row) => [row.memory_row, row.revision]));
}

/** The topic keys among these that several shared, active memories of the scope have. */
export async function crowdedTopics(db: Db, scopeKey: number, topics: readonly string[]): Promise<string[]> {
  const query = db
    .selectFrom("memories")
    .select("topic_key")
    .where("scope_key", "=", scopeKey)
    .where("personal", "=", 0)
    .where("retired_at", "is", null)
    .groupBy("topic_key")
    .having(db.fn.countAll(), ">", 1);
  const rows = await inBatches(topics, (batch) => query.where("topic_key", "in", batch).execute());
  return rows.map((row) => row.topic_key);
}

/** The newest memories that recall does not see, because they are retired or superseded. */
export function hiddenMemories(db: Db, scopeKey: number, limit: number): Promise<MemoryRow[]> {
  const memories = db.selectFrom("memories").selectAll().where("scope_key", "=", scopeKey);
  return memories
    .where((where) => where.not(isRecallable(where)))
    .where("hidden_at", "is", null)
    .orderBy("created_at", "desc")
    .limit(limit)
    .execute();
}
