// What an import asks about the rows that are already stored.

import type { Selectable } from "kysely";
import type { MemoryRow } from "./memories.js";
import { insertMissing } from "./rows.js";
import { sourceNames } from "./sources.js";
import { batches, type Db, type Tables } from "./store.js";

/** The scopes that hold a reply or an action of this session, and with it which of `sourceIds`. */
export async function heldOfSession(
  db: Db,
  sessionId: string,
  sourceIds: readonly string[],
): Promise<{ scope_id: string; source_ids: string[] }[]> {
  const holders = await db
    .selectFrom("scopes")
    .select(["id", "scope_id"])
    .where(({ exists, selectFrom }) =>
      exists(
        selectFrom("sources")
          .select("id")
          .whereRef("scope_key", "=", "scopes.id")
          .where("session_id", "=", sessionId)
          .where("author", "in", ["assistant", "tool"]),
      ),
    )
    .execute();
  const held: { scope_id: string; source_ids: string[] }[] = [];
  for (const { id, scope_id } of holders) {
    const present = await sourceNames(db, id, "source_id", sourceIds);
    held.push({ scope_id, source_ids: present.map((row) => row.source_id) });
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

export type FileMark = Omit<Selectable<Tables["imported_files"]>, "id">;

export const allFileMarks = (db: Db): Promise<FileMark[]> =>
  db.selectFrom("imported_files").select(["file", "stamp", "format", "row_count", "broken_lines"]).execute();

export async function putFileMarks(db: Db, marks: readonly FileMark[]): Promise<void> {
  for (const batch of batches(marks)) {
    await db
      .deleteFrom("imported_files")
      .where(
        "file",
        "in",
        batch.map(({ file }) => file),
      )
      .execute();
    await insertMissing(db, "imported_files", batch).execute();
  }
}

/** Each folder in which a session ran, with its scope. */
export const sessionFolders = (db: Db): Promise<{ scope_id: string; directory: string }[]> =>
  db.selectFrom("sessions").select(["scope_id", "directory"]).distinct().execute();

export async function branchesOfScope(db: Db, scopeKey: number): Promise<string[]> {
  const query = db.selectFrom("sources").select("branch").distinct().where("scope_key", "=", scopeKey);
  return (await query.execute()).flatMap(({ branch }) => branch ?? []);
}
