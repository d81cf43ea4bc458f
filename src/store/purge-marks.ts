import { createHash } from "node:crypto";
import { inBatches, uuidsOf } from "./rows.js";
import type { Db } from "./store.js";

const WHOLE_SCOPE = "";
export const markOf = (sessionId: string): string => createHash("sha256").update(sessionId).digest("hex").slice(0, 32);

/** Without `sessionId`, marks the whole scope. */
export async function markPurged(db: Db, scopeKey: number, purged_at: string, sessionId?: string): Promise<void> {
  await db
    .insertInto("purge_marks")
    .values({ scope_key: scopeKey, session: sessionId === undefined ? WHOLE_SCOPE : markOf(sessionId), purged_at })
    .onConflict((conflict) => conflict.columns(["scope_key", "session"]).doUpdateSet({ purged_at }))
    .execute();
}

const withAliases = (db: Db, scopeKey: number) =>
  db
    .selectFrom("scopes")
    .select("id")
    .where((row) => row.or([row("id", "=", scopeKey), row("merged_into", "=", scopeKey)]));

/**
 * When a purge last touched each of these sessions, in epoch milliseconds, or 0. A purged session stays out of every
 * scope, while the purge of a whole scope holds for that scope and those merged into it.
 */
export async function lastPurges(
  db: Db,
  scopeKey: number | undefined,
  sessionIds: readonly string[],
): Promise<(sessionId: string) => number> {
  const marks = db.selectFrom("purge_marks").select(["session", "purged_at"]).orderBy("purged_at");
  const rows = await marks
    .where((row) =>
      row.or([
        ...[...new Set(sessionIds)].map((id) => row("session", "=", markOf(id))),
        row.and([row("session", "=", WHOLE_SCOPE), row("scope_key", "in", withAliases(db, scopeKey ?? 0))]),
      ]),
    )
    .execute();
  const times = new Map(rows.map((row) => [row.session, Date.parse(row.purged_at)]));
  return (sessionId) => Math.max(times.get(markOf(sessionId)) ?? 0, times.get(WHOLE_SCOPE) ?? 0);
}

/** Those of these rows that were purged from this scope, or from one that was merged into it. */
export async function purgedUuids(db: Db, scopeKey: number, uuids: readonly string[]): Promise<Set<string>> {
  const query = db.selectFrom("changes").select("uuid").where("scope_key", "in", withAliases(db, scopeKey));
  const purges = query.where("op", "=", "purge");
  return new Set(uuidsOf(await inBatches(uuids, (batch) => purges.where("uuid", "in", batch).execute())));
}

export async function latestPurge(db: Db): Promise<string | null> {
  const query = db.selectFrom("purge_marks").select(db.fn.max<string | null>("purge_marks.purged_at").as("time"));
  return (await query.executeTakeFirstOrThrow()).time;
}
