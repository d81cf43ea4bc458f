// What an import asks about the rows that are already stored.

import type { MemoryRow } from "./memories.js";
import { sourceNames } from "./sources.js";
import type { Db } from "./store.js";

/** The scopes that hold a reply of this session, and with it which of `sourceIds`. */
export async function heldOfSession(
  db: Db,
  sessionId: string,
  sourceIds: readonly string[],
): Promise<{ scope_id: string; source_id: string }[]> {
  const holders = await db
    .selectFrom("scopes")
    .select(["id", "scope_id"])
    .where(({ exists, selectFrom }) =>
      exists(
        selectFrom("sources")
          .select("id")
          .whereRef("scope_key", "=", "scopes.id")
          .where("session_id", "=", sessionId)
          .where("author", "=", "assistant"),
      ),
    )
    .execute();
  const held: { scope_id: string; source_id: string }[] = [];
  for (const { id, scope_id } of holders) {
    for (const { source_id } of await sourceNames(db, id, "source_id", sourceIds)) held.push({ scope_id, source_id });
  }
  return held;
}

export async function passiveCaptures(db: Db, scopeKey: number, sessionId: string): Promise<string[]> {
  const query = db.selectFrom("memories").select("content").where("scope_key", "=", scopeKey);
  const rows = await query.where("type", "=", "passive").where("session_id", "=", sessionId).execute();
  return rows.map((row) => row.content);
}

/** `folder` is the folder's own `local:` id. */
export async function lastScopeOfFolder(db: Db, folder: string): Promise<string | undefined> {
  const query = db.selectFrom("scope_folders").select("scope_id").where("folder", "=", folder);
  return (await query.orderBy("id", "desc").executeTakeFirst())?.scope_id;
}

/** Retired ones too. */
export function memoriesByFingerprint(db: Db, scopeKey: number, fingerprint: string): Promise<MemoryRow[]> {
  const query = db.selectFrom("memories").selectAll().where("scope_key", "=", scopeKey);
  return query.where("fingerprint", "=", fingerprint).execute();
}
