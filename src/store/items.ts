import { sql } from "kysely";
import type { MemoryRow } from "./memories.js";
import type { Db } from "./store.js";

/** `entry` is the memory's place in the search index, which a superseded one lacks. */
export type ItemRow = MemoryRow & { entry: number | null };

/** A scope's active memories whose topic key and content start as given, most recently changed first. */
export function memoriesStartingWith(
  db: Db,
  scopeKey: number,
  start: { topic_key: string; content: string },
): Promise<ItemRow[]> {
  // LIKE would ignore letter case on SQLite.
  const startsAsGiven = (column: keyof typeof start) =>
    sql<boolean>`substr(${sql.ref(column)}, 1, ${sql.lit([...start[column]].length)}) = ${start[column]}`;
  return db
    .selectFrom("memories")
    .leftJoin("search_entries as indexed", (join) =>
      join.onRef("indexed.row_id", "=", "memories.id").on("indexed.kind", "=", "memory"),
    )
    .selectAll("memories")
    .select("indexed.id as entry")
    .where("memories.scope_key", "=", scopeKey)
    .where("retired_at", "is", null)
    .where("personal", "=", 0)
    .where("hidden_at", "is", null)
    .where(startsAsGiven("topic_key"))
    .where(startsAsGiven("content"))
    .orderBy("updated_at", "desc")
    .orderBy("memories.id", "desc")
    .execute();
}
