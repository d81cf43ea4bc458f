// A scope's sources, read by session. Episodes are worked out from these rows.
import type { SourceRow } from "./sources.js";
import type { Db } from "./store.js";

const sourcesIn = (db: Db, scopeKey: number) => db.selectFrom("sources").where("scope_key", "=", scopeKey);

/** In the order in which they happened. That is not the log's order when a later import added to the session. */
export async function sourcesOfSession(db: Db, scopeKey: number, sessionId: string): Promise<SourceRow[]> {
  const rows = await sourcesIn(db, scopeKey)
    .selectAll()
    .where("session_id", "=", sessionId)
    .orderBy("position")
    .execute();
  return rows.sort((a, b) => Number(a.occurred_at > b.occurred_at) - Number(a.occurred_at < b.occurred_at));
}
