// Embedding is nearly all of a large hybrid run's time. A file of the vectors that the model once computed for the
// same items lets a later run go straight to searching. A million items would take two hours, so those beyond a file
// of 100,000 get the mean of two of its vectors. Such a run measures time and memory, and says nothing of ranking.
import { readFileSync, writeFileSync } from "node:fs";
import { quantise, vectorOf } from "../../src/recall/semantic/embedder.js";
import { LocalEmbedder } from "../../src/recall/semantic/local.js";
import { findScope } from "../../src/store/scopes.js";
import { entriesToEmbed, putVectors, type VectorSet, vectorsAfter } from "../../src/store/search-vectors.js";
import { openSqliteStore } from "../../src/store/sqlite/store.js";
import { batches, type Store } from "../../src/store/store.js";

const DIMENSIONS = 384;
const ENOUGH_TO_BLEND = 100_000;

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

function vectorAt(saved: Buffer, index: number): Buffer {
  const count = saved.length / DIMENSIONS;
  const at = (place: number): Buffer => saved.subarray(place * DIMENSIONS, (place + 1) * DIMENSIONS);
  if (index < count) return at(index);
  const other = vectorOf(at((index + 7919 * Math.floor(index / count)) % count));
  const sum = Array.from(vectorOf(at(index % count)), (value, place) => value + (other[place] as number));
  return Buffer.from(quantise(sum).buffer);
}

/** Says whether the file holds enough of them. */
export async function restoreVectors(database: string, scope: string, items: number, file: string): Promise<boolean> {
  const saved = readFileSync(file);
  if (saved.length < Math.min(items, ENOUGH_TO_BLEND) * DIMENSIONS) return false;
  await withVectors(database, scope, async (store, set) => {
    const entries = await store.read((db) => entriesToEmbed(db, { ...set, model: "none" }, items));
    const rows = entries.map((entry_id, index) => ({ entry_id, vector: vectorAt(saved, index) }));
    for (const batch of batches(rows)) await store.write((db) => putVectors(db, set, batch));
  });
  return true;
}
