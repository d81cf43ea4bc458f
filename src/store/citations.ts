import { isRecallable, type MemoryRow } from "./memories.js";
import type { Db } from "./store.js";

/** Call with a head that was just written. `isNew` spares the delete. */
export async function indexCitations(db: Db, head: MemoryRow, { isNew = false } = {}): Promise<MemoryRow> {
  if (!isNew) await db.deleteFrom("cited_paths").where("memory_row", "=", head.id).execute();
  const paths = new Set((JSON.parse(head.citations) as { path: string }[]).map(({ path }) => path));
  if (paths.size > 0 && head.retired_at === null) {
    const rows = [...paths].map((path) => ({ scope_key: head.scope_key, memory_row: head.id, path }));
    await db.insertInto("cited_paths").values(rows).execute();
  }
  return head;
}

export async function moveCitations(db: Db, fromKey: number, intoKey: number): Promise<void> {
  await db.updateTable("cited_paths").set({ scope_key: intoKey }).where("scope_key", "=", fromKey).execute();
}

function newestIn(db: Db, scopeKey: number, limit: number) {
  return db.selectFrom("cited_paths").where("scope_key", "=", scopeKey).orderBy("id", "desc").limit(limit);
}

/** The recallable ones among the `limit` memories that cited this file last, most recently changed first. */
export async function memoriesCiting(db: Db, scopeKey: number, path: string, limit: number): Promise<MemoryRow[]> {
  const citing = await newestIn(db, scopeKey, limit).select("memory_row").where("path", "=", path).execute();
  if (citing.length === 0) return [];
  const ids = citing.map((row) => row.memory_row);
  const rows = await db.selectFrom("memories").selectAll().where("id", "in", ids).where(isRecallable).execute();
  return rows.sort((a, b) => ids.indexOf(a.id) - ids.indexOf(b.id));
}

/** The files among the scope's `limit` newest citations, newest first. */
export async function recentlyCitedPaths(db: Db, scopeKey: number, limit: number): Promise<string[]> {
  return [...new Set((await newestIn(db, scopeKey, limit).select("path").execute()).map((row) => row.path))];
}
