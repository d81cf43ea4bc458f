import type { Selectable } from "kysely";
import type { MemoryRow } from "./memories.js";
import { idsOf, inBatches } from "./rows.js";
import type { SourceRow } from "./sources.js";
import { batches, type Db, type Tables } from "./store.js";

type EntryRow = Selectable<Tables["search_entries"]>;
type Kind = EntryRow["kind"];
export type EntryItem = { kind: "source"; row: SourceRow } | { kind: "memory"; row: MemoryRow };

const KINDS = ["source", "memory"] as const;

/** Returns the new ids in the order of `items`. They rise, because writes to one scope are serial. */
export async function insertEntries(
  db: Db,
  scopeKey: number,
  items: readonly { kind: Kind; row: { id: number } }[],
): Promise<number[]> {
  const rows = items.map(({ kind, row }) => ({ scope_key: scopeKey, kind, row_id: row.id }));
  const insert = db.insertInto("search_entries").returning("id");
  return idsOf(await inBatches(rows, (batch) => insert.values(batch).execute())).sort((a, b) => a - b);
}

/** Replaces a scope's entries up to `last` by new ones of another scope, without vectors. Returns those, in order. */
export async function moveEntries(db: Db, fromKey: number, intoKey: number, last: number): Promise<number[]> {
  const leaving = db.deleteFrom("search_entries").where("scope_key", "=", fromKey).where("id", "<=", last);
  const left = (await leaving.returning(["id", "kind", "row_id"]).execute()).sort((a, b) => a.id - b.id);
  const items = left.map(({ kind, row_id }) => ({ kind, row: { id: row_id } }));
  return insertEntries(db, intoKey, items);
}

/** Deletes the entries of these items, with their vectors, and returns their ids in order. */
export async function deleteEntries(db: Db, items: readonly { kind: Kind; rowId: number }[]): Promise<number[]> {
  const ids: number[] = [];
  for (const kind of KINDS) {
    for (const batch of batches(items.filter((item) => item.kind === kind).map((item) => item.rowId))) {
      const query = db.deleteFrom("search_entries").where("row_id", "in", batch).where("kind", "=", kind);
      for (const { id } of await query.returning("id").execute()) ids.push(id);
    }
  }
  return ids.sort((a, b) => a - b);
}

export async function deleteIndexes(db: Db, scopeKey: number): Promise<void> {
  for (const table of ["search_vectors", "search_segments", "search_entries"] as const) {
    await db.deleteFrom(table).where("scope_key", "=", scopeKey).execute();
  }
}

/** The source or memory behind each entry that still exists. */
export async function recallablesOf(db: Db, entryIds: readonly number[]): Promise<Map<number, EntryItem>> {
  const items = new Map<number, EntryItem>();
  for (const batch of batches(entryIds)) {
    const entries = db.selectFrom("search_entries as entry").select("entry.id as entry").where("entry.id", "in", batch);
    const sources = entries.innerJoin("sources", "sources.id", "entry.row_id").where("entry.kind", "=", "source");
    const found = await sources.selectAll("sources").execute();
    for (const row of found) items.set(row.entry, { kind: "source", row });
    if (found.length === batch.length) continue;
    const memories = entries.innerJoin("memories", "memories.id", "entry.row_id").where("entry.kind", "=", "memory");
    for (const row of await memories.selectAll("memories").execute()) items.set(row.entry, { kind: "memory", row });
  }
  return items;
}
