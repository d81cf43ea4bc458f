// Embedding is nearly all of a large hybrid run's time. A file of the vectors that the model once computed for the
// same items lets a later run go straight to searching.
import { readFileSync, writeFileSync } from "node:fs";
import { LocalEmbedder } from "../../src/recall/semantic/local.js";
import { findScope } from "../../src/store/scopes.js";
import { entriesToEmbed, putVectors, type VectorSet, vectorsAfter } from "../../src/store/search-vectors.js";
import { openSqliteStore } from "../../src/store/sqlite/store.js";
import { batches, type Store } from "../../src/store/store.js";

const DIMENSIONS = 384;

async function withVectors<T>(
  database: string,
  scope: string,
  use: (store: Store, set: VectorSet) => Promise<T>,
): Promise<T> {
  const store = await openSqliteStore(database);
  const scopeKey = (await store.read((db) => findScope(db, scope)))?.id as number;
  return use(store, { scopeKey, model: new LocalEmbedder("").model }).finally(() => store.close());
}

export function saveVectors(database: string, scope: string, items: number, file: string): Promise<void> {
  return withVectors(database, scope, async (store, set) => {
    const rows = await store.read((db) => vectorsAfter(db, set, 0, items));
    writeFileSync(file, Buffer.concat(rows.map(({ vector }) => vector)));
  });
}

/** Says whether the file holds enough of them. */
export async function restoreVectors(database: string, scope: string, items: number, file: string): Promise<boolean> {
  const saved = readFileSync(file);
  if (saved.length < items * DIMENSIONS) return false;
  await withVectors(database, scope, async (store, set) => {
    const entries = await store.read((db) => entriesToEmbed(db, { ...set, model: "none" }, items));
    const rows = entries.map((entry_id, index) => ({
      entry_id,
      vector: saved.subarray(index * DIMENSIONS, (index + 1) * DIMENSIONS),
    }));
    for (const batch of batches(rows)) await store.write((db) => putVectors(db, set, batch));
  });
  return true;
}
