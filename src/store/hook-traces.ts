import type { Insertable } from "kysely";
import { countOf, insertRows } from "./rows.js";
import type { Db, Tables } from "./store.js";

/** Adds traces and drops all but the newest `keep`. */
export async function appendTraces(
  db: Db,
  rows: readonly Insertable<Tables["hook_traces"]>[],
  keep: number,
): Promise<void> {
  await insertRows(db, "hook_traces", rows);
  const newest = db.selectFrom("hook_traces").select((row) => row(row.fn.max<number>("id"), "-", keep).as("id"));
  await db.deleteFrom("hook_traces").where("id", "<=", newest).execute();
}

/** The newest `limit` traces of a session, oldest first. */
export async function tracesOfSession(db: Db, sessionId: string, limit: number): Promise<string[]> {
  const query = db.selectFrom("hook_traces").select("trace").where("session_id", "=", sessionId);
  return (await query.orderBy("id", "desc").limit(limit).execute()).map((row) => row.trace).reverse();
}

/** The traces that name a block, newest first. A few may only hold the word, so check them. */
export async function tracesNamingBlock(
  db: Db,
  of: { session_id: string } | { scope_ids: string[] },
): Promise<string[]> {
  const all = db.selectFrom("hook_traces").select("trace").where("trace", "like", '%"block"%');
  const query =
    "session_id" in of ? all.where("session_id", "=", of.session_id) : all.where("scope_id", "in", of.scope_ids);
  return (await query.orderBy("id", "desc").execute()).map((row) => row.trace);
}

export interface TracedSession {
  session_id: string;
  scope_id: string;
  events: number;
  last_at: string;
}

/** Most recently active first. */
export function tracedSessions(db: Db, scopeId?: string): Promise<TracedSession[]> {
  const query = db
    .selectFrom("hook_traces")
    .select([
      "session_id",
      "scope_id",
      db.fn.countAll<number>().as("events"),
      db.fn.max<string>("hook_traces.created_at").as("last_at"),
    ])
    .groupBy(["session_id", "scope_id"])
    .orderBy((group) => group.fn.max("id"), "desc");
  return (scopeId === undefined ? query : query.where("scope_id", "=", scopeId)).execute();
}

export const countTracesBefore = (db: Db, time: string): Promise<number> =>
  countOf(db.selectFrom("hook_traces").where("created_at", "<", time));

export async function deleteTracesBefore(db: Db, time: string): Promise<void> {
  await db.deleteFrom("hook_traces").where("created_at", "<", time).execute();
}
