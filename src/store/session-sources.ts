// A scope's sources, read by session. Episodes are worked out from these rows and no others.
import { sql } from "kysely";
import type { SourceRow } from "./sources.js";
import type { Db } from "./store.js";

const sourcesIn = (db: Db, scopeKey: number) =>
  db
    .selectFrom("sources")
    .where("scope_key", "=", scopeKey)
    .where("session_id", "is not", null)
    .where("hidden_at", "is", null);

const literal = (text: string): string => text.replace(/[!%_]/g, "!$&");

/** The order in which they happened. That is not the log's order when a later import added to a session. */
export const byTime = (a: SourceRow, b: SourceRow): number =>
  Number(a.occurred_at > b.occurred_at) - Number(a.occurred_at < b.occurred_at) || a.position - b.position;

export async function sourcesOfSession(db: Db, scopeKey: number, sessionId: string): Promise<SourceRow[]> {
  return (await sourcesIn(db, scopeKey).selectAll().where("session_id", "=", sessionId).execute()).sort(byTime);
}

export async function sessionsStartingWith(db: Db, scopeKey: number, prefix: string, limit: number): Promise<string[]> {
  const rows = await sourcesIn(db, scopeKey)
    .select("session_id")
    .distinct()
    .where(sql<boolean>`substr(session_id, 1, length(${prefix})) = ${prefix}`)
    .orderBy("session_id")
    .limit(limit)
    .execute();
  return rows.map((row) => row.session_id as string);
}

export interface ActivityFilter {
  /** Only sessions with a source from this time on, and before `to`. */
  from?: string;
  to?: string;
  /** Looks at no more than this many of the newest sources, which bounds the cost in a large scope. */
  among?: number;
  limit: number;
  offset?: number;
}

/** The ids of sessions, the most recently active first. */
export async function activeSessions(db: Db, scopeKey: number, filter: ActivityFilter): Promise<string[]> {
  let sources = sourcesIn(db, scopeKey).select(["session_id", "occurred_at"]);
  if (filter.from) sources = sources.where("occurred_at", ">=", filter.from);
  if (filter.to) sources = sources.where("occurred_at", "<", filter.to);
  if (filter.among) sources = sources.orderBy("occurred_at", "desc").limit(filter.among);
  const rows = await db
    .selectFrom(sources.as("active"))
    .select("session_id")
    .groupBy("session_id")
    .orderBy(({ fn }) => fn.max("occurred_at"), "desc")
    .orderBy("session_id")
    .limit(filter.limit)
    .offset(filter.offset ?? 0)
    .execute();
  return rows.map((row) => row.session_id as string);
}

/**
 * The newest actions that have any of `texts` in a field. SQLite ignores case here and PostgreSQL does not, so check
 * the rows. It reads through the scope's sources until it has enough.
 */
export function actionsMentioning(
  db: Db,
  scopeKey: number,
  texts: readonly string[],
  { limit, notInSession }: { limit: number; notInSession?: { id: string; since?: string } },
): Promise<SourceRow[]> {
  const patterns = texts.map((text) => `%${literal(JSON.stringify(text).slice(1, -1))}%`);
  let query = sourcesIn(db, scopeKey)
    .selectAll()
    .where("action", "is not", null)
    .where(({ or }) => or(patterns.map((pattern) => sql<boolean>`action like ${pattern} escape '!'`)));
  if (notInSession) {
    const { id, since = "" } = notInSession;
    query = query.where((row) => row.or([row("session_id", "!=", id), row("occurred_at", "<", since)]));
  }
  return query.orderBy("occurred_at", "desc").limit(limit).execute();
}
