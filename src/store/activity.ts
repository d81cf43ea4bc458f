import { type Insertable, type Selectable, sql } from "kysely";
import { isRecallable } from "./memories.js";
import { countOf } from "./rows.js";
import type { Db, Tables } from "./store.js";

export type ActivityRow = Selectable<Tables["activity"]>;
export type NewActivityRow = Insertable<Tables["activity"]>;

/** Counts come by the minute, so that the caller can put them into the days of any time zone. */
export interface MinuteCount {
  minute: string;
  times: number;
}

const minuteOf = (column: string) => sql<string>`substr(${sql.ref(column)}, 1, 16)`.as("minute");
const times = sql<number>`count(*)`.as("times");
const bytes = sql<number>`sum(bytes)`.as("bytes");
const lastAt = sql<string>`max(activity.created_at)`.as("last_at");

const during = (db: Db, scopeIds: readonly string[], since: string) =>
  db.selectFrom("activity").where("scope_id", "in", scopeIds).where("activity.created_at", ">=", since);

export const activityByMinute = (db: Db, scopeIds: readonly string[], since: string) =>
  during(db, scopeIds, since)
    .select([minuteOf("created_at"), "what", times, bytes])
    .groupBy(["minute", "what"])
    .execute();

export const blocksByHook = (db: Db, scopeIds: readonly string[], since: string) =>
  during(db, scopeIds, since)
    .where("what", "=", "block")
    .select([sql<string>`hook`.as("hook"), times])
    .groupBy("hook")
    .orderBy("times", "desc")
    .execute();

/** Erased memories are left out. */
export const givenMemories = (db: Db, scopeIds: readonly string[], since: string, limit: number) =>
  during(db, scopeIds, since)
    .where("what", "=", "memory")
    .innerJoin("memories", "memories.id", "activity.item_row")
    .select(["memories.id", "memories.title", times, lastAt])
    .groupBy(["memories.id", "memories.title"])
    .orderBy("times", "desc")
    .orderBy("last_at", "desc")
    .limit(limit)
    .execute();

/** The recallable memories that the log has never seen given: how many, and the oldest `limit`. */
export async function neverGivenMemories(db: Db, scopeKey: number, limit: number) {
  const given = db.selectFrom("activity").select("item_row").where("what", "=", "memory");
  const unused = db
    .selectFrom("memories")
    .where("scope_key", "=", scopeKey)
    .where(isRecallable)
    .where("id", "not in", given);
  const oldest = unused.select(["id", "title", "created_at"]).orderBy("created_at").orderBy("id").limit(limit);
  return { total: await countOf(unused), memories: await oldest.execute() };
}

export const activeSessions = (db: Db, scopeIds: readonly string[], since: string, limit: number) =>
  during(db, scopeIds, since)
    .select(["session_id", "host", bytes, lastAt])
    .groupBy(["session_id", "host"])
    .orderBy("last_at", "desc")
    .limit(limit)
    .execute();

export const savesByMinute = (db: Db, scopeKey: number, since: string): Promise<MinuteCount[]> =>
  db
    .selectFrom("memory_revisions as made")
    .innerJoin("memories", "memories.id", "made.memory_row")
    .where("memories.scope_key", "=", scopeKey)
    .where("made.reason", "in", ["create", "update", "topic_key_upsert"])
    .where("made.created_at", ">=", since)
    .select([minuteOf("made.created_at"), times])
    .groupBy("minute")
    .execute();

/** Only writing a handoff makes a revision that is open. */
export const writtenHandoffsByMinute = (db: Db, scopeKey: number, since: string): Promise<MinuteCount[]> =>
  db
    .selectFrom("record_revisions as made")
    .innerJoin("records", "records.id", "made.record_row")
    .where("records.scope_key", "=", scopeKey)
    .where("records.kind", "=", "handoff")
    .where("made.status", "=", "open")
    .where("made.created_at", ">=", since)
    .select([minuteOf("made.created_at"), times])
    .groupBy("minute")
    .execute();

/** In the order in which it happened. */
export const activityOfSession = (db: Db, sessionId: string): Promise<ActivityRow[]> =>
  db
    .selectFrom("activity")
    .selectAll()
    .where("session_id", "=", sessionId)
    .orderBy("created_at")
    .orderBy("id")
    .execute();

export async function deleteActivity(db: Db, scopeIds: readonly string[], sessionId: string): Promise<void> {
  await db.deleteFrom("activity").where("scope_id", "in", scopeIds).where("session_id", "=", sessionId).execute();
}
