import { recallablesOf } from "../../store/search-entries.js";
import { entriesToEmbed, putVectors, scopesToEmbed } from "../../store/search-vectors.js";
import type { Store } from "../../store/store.js";
import { isAction, searchText } from "../index/segment.js";
import { type Embedder, MAX_EMBEDDED_CHARACTERS, quantise } from "./embedder.js";
import { RefusedText } from "./remote.js";

/** A text that is still refused at this length is not refused for its length. */
const MIN_CHARACTERS = 64;

/** Nothing if the API refuses these texts and takes a trivial one. If it refuses that too, no text is at fault. */
export async function embedUnlessRefused(
  embedder: Embedder,
  texts: readonly string[],
  urgent: boolean,
): Promise<ArrayLike<number>[] | undefined> {
  try {
    return await embedder.embed(texts, urgent);
  } catch (error) {
    if (!(error instanceof RefusedText)) throw error;
    await embedder.embed(["test"], urgent);
    return undefined;
  }
}

/** An item that the API refuses is embedded by its start, or gets an empty vector: it must not hold up the others. */
async function embedAll(embedder: Embedder, texts: readonly string[]): Promise<ArrayLike<number>[]> {
  const vectors = await embedUnlessRefused(embedder, texts, false);
  if (vectors) return vectors;
  if (texts.length > 1) {
    const half = Math.ceil(texts.length / 2);
    return [...(await embedAll(embedder, texts.slice(0, half))), ...(await embedAll(embedder, texts.slice(half)))];
  }
  // First the whole text once more, since a 500 may have been a passing fault.
  for (let text = texts[0] ?? ""; ; text = text.slice(0, text.length / 2)) {
    const vector = await embedUnlessRefused(embedder, [text], false);
    if (vector || text.length <= MIN_CHARACTERS) return vector ?? [[]];
  }
}

/**
 * Embeds one batch for each scope that is behind, so that a large scope does not starve a small one, and says
 * whether there was any. All progress is in the database, so any process can go on from here after a crash.
 */
export async function embedRound(store: Store, embedder: Embedder, stopped: () => boolean): Promise<boolean> {
  const behind = await store.read((db) => scopesToEmbed(db, embedder.model));
  for (const scopeKey of behind) {
    const set = { scopeKey, model: embedder.model };
    const items = [
      ...(await store.read(async (db) => recallablesOf(db, await entriesToEmbed(db, set, embedder.batchSize)))),
    ];
    if (stopped()) return false;
    if (items.length === 0) continue;
    // Commands and errors are found by their words. They get an empty vector, which marks them as done.
    const prose = items.flatMap(([, item]) => (isAction(item) ? [] : item));
    const texts = prose.map((item) => searchText(item).slice(0, MAX_EMBEDDED_CHARACTERS));
    const vectors = texts.length > 0 ? await embedAll(embedder, texts) : [];
    const rows = items.map(([entry_id, item]) => ({
      entry_id,
      vector: Buffer.from(quantise(vectors[prose.indexOf(item)] ?? []).buffer),
    }));
    await store.write(async (db) => {
      await store.lockScope?.(db, scopeKey);
      await putVectors(db, set, rows);
    });
  }
  return behind.length > 0;
}
