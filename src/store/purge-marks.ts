import { createHash } from "node:crypto";
import { inBatches, insertMissing, uuidsOf } from "./rows.js";
import { batches, type Db } from "./store.js";

const WHOLE_SCOPE = "";
export const markOf = (sessionId: string): string => createHash("sha256").update(sessionId).digest("hex").slice(0, 32);

async function putMarks(db: Db, scope_key: number, purged_at: string, marks: readonly string[]): Promise<void> {
  for (const batch of batches([...new Set(marks)])) {
    await db
      .insertInto("purge_marks")
      .values(batch.map((session) => ({ scope_key, session, purged_at })))
      .onConflict((conflict) => conflict.columns(["scope_key", "session"]).doUpdateSet({ purged_at }))
      .execute();
  }
}

/** Without `sessionId`, marks the whole scope. */
export const markPurged = (db: Db, scopeKey: number, purged_at: string, sessionId?: string): Promise<void> =>
  putMarks(db, scopeKey, purged_at, [sessionId === undefined ? WHOLE_SCOPE : markOf(sessionId)]);

export const markAllPurged = (db: Db, scopeKey: number, purged_at: string, keys: readonly string[]): Promise<void> =>
  putMarks(db, scopeKey, purged_at, keys.map(markOf));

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
        ...(sessionIds.length > 0 ? [row("session", "in", [...new Set(sessionIds)].map(markOf))] : []),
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

export async function insertDigests(db: Db, scope_key: number, digests: readonly string[]): Promise<void> {
  const rows = [...new Set(digests)].map((digest) => ({ scope_key, digest }));
  for (const batch of batches(rows)) await insertMissing(db, "purged_texts", batch).execute();
}

export const hasDigests = async (db: Db): Promise<boolean> =>
  (await db.selectFrom("purged_texts").select("digest").limit(1).executeTakeFirst()) !== undefined;

export function digestsAmong(db: Db, digests: readonly string[]): Promise<{ digest: string; scope_id: string }[]> {
  const query = db.selectFrom("purged_texts").innerJoin("scopes", "scopes.id", "purged_texts.scope_key");
  return inBatches(digests, (batch) => query.select(["digest", "scope_id"]).where("digest", "in", batch).execute());
}

export const prunedBefore = async (db: Db): Promise<string | undefined> =>
  (await db.selectFrom("pruned").select("older_than").executeTakeFirst())?.older_than;

export async function setPrunedBefore(db: Db, older_than: string): Promise<void> {
  await db.deleteFrom("pruned").execute();
  await db.insertInto("pruned").values({ older_than }).execute();
}
