import { countOf, inBatches, insertMissing } from "./rows.js";
import type { Db } from "./store.js";

// A scope's vectors are written in the order of its entries, so the last one is also how far embedding has come.

export interface VectorRow {
  entry_id: number;
  vector: Buffer;
}

export interface VectorSet {
  scopeKey: number;
  model: string;
}

const vectorsIn = (db: Db, { scopeKey, model }: VectorSet) =>
  db.selectFrom("search_vectors").where("scope_key", "=", scopeKey).where("model", "=", model);

export function vectorsAfter(db: Db, set: VectorSet, entry: number, limit: number): Promise<VectorRow[]> {
  const query = vectorsIn(db, set).select(["entry_id", "vector"]).where("entry_id", ">", entry);
  return query.orderBy("entry_id").limit(limit).execute();
}

export function vectorsOf(db: Db, set: VectorSet, entries: readonly number[]): Promise<VectorRow[]> {
  const query = vectorsIn(db, set).select(["entry_id", "vector"]);
  return inBatches(entries, (batch) => query.where("entry_id", "in", batch).execute());
}

async function unembedded(db: Db, set: VectorSet) {
  const last = await vectorsIn(db, set).select("entry_id").orderBy("entry_id", "desc").limit(1).executeTakeFirst();
  const entries = db.selectFrom("search_entries").where("scope_key", "=", set.scopeKey);
  return { query: entries.where("id", ">", last?.entry_id ?? 0) };
}

export async function entriesToEmbed(db: Db, set: VectorSet, limit: number): Promise<number[]> {
  const { query } = await unembedded(db, set);
  return (await query.select("id").orderBy("id").limit(limit).execute()).map(({ id }) => id);
}

export const countToEmbed = async (db: Db, set: VectorSet): Promise<number> =>
  countOf((await unembedded(db, set)).query);

/** The scopes whose newest entry has no vector of this model. */
export async function scopesToEmbed(db: Db, model: string): Promise<number[]> {
  const scopes = await db
    .selectFrom("scopes")
    .select((scope) => [
      "scopes.id",
      scope
        .selectFrom("search_entries")
        .select(({ fn }) => fn.max("search_entries.id").as("last"))
        .whereRef("scope_key", "=", "scopes.id")
        .as("written"),
      scope
        .selectFrom("search_vectors")
        .select(({ fn }) => fn.max("entry_id").as("last"))
        .whereRef("scope_key", "=", "scopes.id")
        .where("model", "=", model)
        .as("embedded"),
    ])
    .execute();
  return scopes.filter(({ written, embedded }) => (written ?? 0) > (embedded ?? 0)).map(({ id }) => id);
}

/** Takes the place of any other model's vectors, and skips entries that were removed in the meantime. */
export async function putVectors(db: Db, { scopeKey, model }: VectorSet, rows: readonly VectorRow[]): Promise<void> {
  const ids = rows.map((row) => row.entry_id);
  const live = new Set(
    (await db.selectFrom("search_entries").select("id").where("id", "in", ids).execute()).map(({ id }) => id),
  );
  if (live.size === 0) return;
  // Two ranges of the index, where "not equal" would walk all of the scope's vectors.
  for (const side of ["<", ">"] as const) {
    await db.deleteFrom("search_vectors").where("scope_key", "=", scopeKey).where("model", side, model).execute();
  }
  const values = rows.filter((row) => live.has(row.entry_id)).map((row) => ({ ...row, scope_key: scopeKey, model }));
  await insertMissing(db, "search_vectors", values).execute();
}
