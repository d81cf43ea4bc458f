import { createHash } from "node:crypto";
import type { Generated } from "kysely";
import { type Ddl, ownedBy, required } from "./ddl.js";
import { batches, type Db } from "./store.js";

export interface PurgeMarkTables {
  /**
   * When something of a session, or a whole scope, was last purged, so that an import does not bring it back from a
   * host's files. Nothing here derives from the purged text.
   */
  purge_marks: {
    id: Generated<number>;
    scope_key: number;
    /** A hash of the session's id; empty for the whole scope. */
    session: string;
    purged_at: string;
  };
}

export async function createPurgeMarkTables(ddl: Ddl): Promise<void> {
  await ddl.table("purge_marks", (table) =>
    table
      .addColumn("scope_key", "bigint", ownedBy("scopes"))
      .addColumn("session", "text", required)
      .addColumn("purged_at", "text", required),
  );
  await ddl.index("purge_marks", ["scope_key", "session"], { unique: true });
}

const WHOLE_SCOPE = "";
const markOf = (sessionId: string): string => createHash("sha256").update(sessionId).digest("hex").slice(0, 32);

/** Without `sessionId`, marks the whole scope. */
export async function markPurged(db: Db, scopeKey: number, purged_at: string, sessionId?: string): Promise<void> {
  await db
    .insertInto("purge_marks")
    .values({ scope_key: scopeKey, session: sessionId === undefined ? WHOLE_SCOPE : markOf(sessionId), purged_at })
    .onConflict((conflict) => conflict.columns(["scope_key", "session"]).doUpdateSet({ purged_at }))
    .execute();
}

/** Marks the session of each of these sources. Call it before they are deleted. */
export async function markSessionsOf(
  db: Db,
  scopeKey: number,
  purgedAt: string,
  sources: readonly { id: number }[],
): Promise<void> {
  for (const batch of batches(sources.map(({ id }) => id))) {
    const rows = await db.selectFrom("sources").select("session_id").distinct().where("id", "in", batch).execute();
    for (const { session_id } of rows) if (session_id) await markPurged(db, scopeKey, purgedAt, session_id);
  }
}

/** When a purge last touched a session, in this scope or one merged into it: epoch milliseconds, or 0. */
export async function lastPurges(db: Db, scopeKey: number): Promise<(sessionId: string) => number> {
  const rows = await db
    .selectFrom("purge_marks")
    .innerJoin("scopes", "scopes.id", "purge_marks.scope_key")
    .select(["session", "purged_at"])
    .where((row) => row.or([row("scopes.id", "=", scopeKey), row("scopes.merged_into", "=", scopeKey)]))
    .orderBy("purged_at")
    .execute();
  const times = new Map(rows.map((row) => [row.session, Date.parse(row.purged_at)]));
  return (sessionId) => Math.max(times.get(markOf(sessionId)) ?? 0, times.get(WHOLE_SCOPE) ?? 0);
}

/** The UUIDs of the memories that were purged from this scope or from one that was merged into it. */
export async function purgedMemories(db: Db, scopeKey: number, uuids: readonly string[]): Promise<Set<string>> {
  const scopes = db
    .selectFrom("scopes")
    .select("id")
    .where((row) => row.or([row("id", "=", scopeKey), row("merged_into", "=", scopeKey)]));
  const query = db.selectFrom("changes").select("uuid").where("scope_key", "in", scopes).where("op", "=", "purge");
  const found = new Set<string>();
  for (const batch of batches(uuids)) {
    for (const { uuid } of await query.where("uuid", "in", batch).execute()) found.add(uuid);
  }
  return found;
}
