import { type MemoryRow, recallableAmong } from "./memories.js";
import type { Db } from "./store.js";

/** Call with a head that was just written. `isNew` spares the delete. */
export async function indexCitations(db: Db, head: MemoryRow, { isNew = false } = {}): Promise<void> {
  if (!isNew) await db.deleteFrom("cited_paths").where("memory_row", "=", head.id).execute();
  const paths = new Set((JSON.parse(head.citations) as { path: string }[]).map(({ path }) => path));
  if (paths.size > 0 && head.retired_at === null) {
    const rows = [...paths].map((path) => ({ scope_key: head.scope_key, memory_row: head.id, path }));
    await db.insertInto("cited_paths").values(rows).execute();
  }
}

function newestIn(db: Db, scopeKey: number, limit: number) {
  return db.selectFrom("cited_paths").where("scope_key", "=", scopeKey).orderBy("id", "desc").limit(limit);
}

/** The recallable ones among the `limit` memories that cited this file last, most recently changed first. */
export async function memoriesCiting(db: Db, scopeKey: number, path: string, limit: number): Promise<MemoryRow[]> {
  const citing = await newestIn(db, scopeKey, limit).select("memory_row").where("path", "=", path).execute();
  const ids = citing.map((row) => row.memory_row);
  const rows = await recallableAmong(db, ids);
  return rows.sort((a, b) => ids.indexOf(a.id) - ids.indexOf(b.id));
}

/** The files among the scope's `limit` newest citations, newest first. */
export async function recentlyCitedPaths(db: Db, scopeKey: number, limit: number): Promise<string[]> {
  return [...new Set((await newestIn(db, scopeKey, limit).select("path").execute()).map((row) => row.path))];
}
