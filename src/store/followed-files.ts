import type { Selectable } from "kysely";
import type { MemoryRow } from "./memories.js";
import type { Db, Tables } from "./store.js";

export type FollowedRow = Omit<Selectable<Tables["followed_files"]>, "id">;

export const followedRows = (db: Db): Promise<FollowedRow[]> =>
  db.selectFrom("followed_files").select(["path", "scope_id", "keeper", "stamp", "parts"]).execute();

export const followedRow = (db: Db, path: string): Promise<FollowedRow | undefined> =>
  db.selectFrom("followed_files").selectAll().where("path", "=", path).executeTakeFirst();

export async function putFollowedRow(db: Db, row: FollowedRow): Promise<void> {
  await db.deleteFrom("followed_files").where("path", "=", row.path).execute();
  await db.insertInto("followed_files").values(row).execute();
}

/** The active memories whose topic key starts with `file/`. */
export function memoriesOfFiles(db: Db, scopeKey: number): Promise<Pick<MemoryRow, "id" | "tags" | "content">[]> {
  return (
    db
      .selectFrom("memories")
      .select(["id", "tags", "content"])
      .where("scope_key", "=", scopeKey)
      // A range uses the index, which LIKE does not. "0" is the character after "/".
      .where("topic_key", ">", "file/")
      .where("topic_key", "<", "file0")
      .where("retired_at", "is", null)
      .execute()
  );
}
