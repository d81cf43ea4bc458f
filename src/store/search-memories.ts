import { isRecallable, type MemoryRow } from "./memories.js";
import type { Db } from "./store.js";

/** Pairs among these memories of which one is linked as contradicting the other. */
export function contradictionsAmong(db: Db, ids: readonly number[]): Promise<{ from_row: number; to_row: number }[]> {
  const links = db.selectFrom("links").select(["from_row", "to_row"]).where("type", "=", "contradicts");
  return links.where("from_row", "in", ids).where("to_row", "in", ids).execute();
}

/** The newest memories that recall does not see, because they are retired or superseded. */
export function hiddenMemories(db: Db, scopeKey: number, limit: number): Promise<MemoryRow[]> {
  const memories = db.selectFrom("memories").selectAll().where("scope_key", "=", scopeKey);
  return memories
    .where((where) => where.not(isRecallable(where)))
    .orderBy("created_at", "desc")
    .limit(limit)
    .execute();
}
