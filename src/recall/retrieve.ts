import type { Recallable } from "../memory/projection.js";
import type { HeldScope } from "../scope/cache.js";
import { recallablesOf } from "../store/search-entries.js";
import { vectorsOf } from "../store/search-vectors.js";
import type { Db, Store } from "../store/store.js";
import { labelOf, minuteOf, searchText } from "./index/segment.js";
import { type IndexView, ViewCache } from "./index/view.js";
import { addSignal, byScore, Ranking, type Scored, WEIGHTS } from "./rank.js";
import { evidenceFor } from "./relevance.js";
import { cosine, vectorOf } from "./semantic/embedder.js";
import type { Meaning } from "./semantic/semantics.js";
import { Sketches } from "./semantic/sketches.js";
import type { Query } from "./text/query.js";
import { Reader, type Reading } from "./text/reading.js";
import { hash } from "./text/terms.js";
import type { ContextRequest, Freshness, SearchRequest } from "./types.js";

/** Each stage costs more for an item than the one before it, and looks at fewer. */
const KEYWORD_SEEDS = 40;
const SKETCH_SEEDS = 64;
const MEANING_SEEDS = 16;
const COMPARED = 100;
const READ = 10;
/** What a stop word weighs in a sentence or phrase; a rare word weighs about 5. */
const STOP_WEIGHT = 0.4;

export interface Found extends Scored {
  item: Recallable;
  /** Likeness in meaning, scaled so that 1 is "about the same thing". */
  likeness?: number;
  reading?: Reading;
  /** From 1 on, the item is relevant enough to be offered unasked. Known for the items that were read. */
  evidence?: number;
  freshness?: Freshness;
}

export interface Retrieval {
  /** Best first. */
  found: Found[];
  read(found: Found): Reading;
}

export interface Wanted
  extends Pick<SearchRequest, "kind" | "type" | "personal" | "among">,
    Pick<ContextRequest, "session"> {
  query: Query;
  meaning: Meaning | undefined;
  count: number;
  /** How many vectors may be loaded before this search. */
  maxLoad: number;
}

/** An open read of one scope. */
interface Snapshot {
  store: Store;
  db: Db;
  held: HeldScope;
  scopeKey: number;
}

const viewsSlot = (): ViewCache => new ViewCache();
const sketchesSlot = (): Sketches => new Sketches();

function filterOf(view: IndexView, { kind, type, personal, among, session }: Wanted): (doc: number) => boolean {
  const memoriesOnly = kind === "memory" || type !== undefined || personal !== undefined;
  const label = labelOf(type?.trim() ?? null);
  const own = session && hash(session.id);
  // The index stores times to the minute only, so `pack` checks the exact time again.
  const since = session?.since ? minuteOf(session.since) : Number.NEGATIVE_INFINITY;
  return (doc) => {
    if (among && !among.has(view.entries[doc] as number)) return false;
    if (!view.has(doc, "memory")) {
      return !memoriesOnly && !(view.fact(doc, "session") === own && view.fact(doc, "time") > since);
    }
    if (kind === "source" || (label !== 0 && view.fact(doc, "label") !== label)) return false;
    return personal === undefined || view.has(doc, "personal") === personal;
  };
}

/** Adds the nearest vectors to the keyword seeds, and likeness in meaning to the scores. */
async function rankWithMeaning(
  likenessOf: (docs: readonly number[]) => Promise<Map<number, number>>,
  ranking: Ranking,
  seeds: { keyword: number[]; sketch: number[] },
): Promise<(Scored & Pick<Found, "likeness">)[]> {
  const near = await likenessOf(seeds.sketch);
  const nearest = [...near].filter(([, likeness]) => likeness >= 0.5).sort((a, b) => b[1] - a[1]);
  const ranked = ranking.rank([...seeds.keyword, ...nearest.slice(0, MEANING_SEEDS).map(([doc]) => doc)]);
  const compared = ranked.filter(({ doc }, place) => place < COMPARED || near.has(doc));
  const known = new Map([...near, ...(await likenessOf(compared.flatMap(({ doc }) => (near.has(doc) ? [] : doc))))]);
  const top = Math.max(0, ...known.values());
  const results = compared.map((scored) => {
    const likeness = known.get(scored.doc);
    // An item that is still waiting for its vector is taken to be as near as its words suggest.
    const assumed = likeness ?? top * (scored.signals.words ?? 0);
    addSignal(scored, "meaning", WEIGHTS.meaning * Math.max(0, assumed));
    return { ...scored, likeness };
  });
  return results.sort(byScore);
}

/** Finds and orders a scope's best items. */
export async function retrieve({ store, db, held, scopeKey }: Snapshot, wanted: Wanted): Promise<Retrieval> {
  const { query, meaning, count } = wanted;
  const view = await held.state(viewsSlot).open(db, scopeKey);
  const entryOf = (doc: number): number => view.entries[doc] as number;
  const admits = filterOf(view, wanted);
  const ranking = new Ranking(view, query, await view.lists(db, [...query.terms.keys()]), admits);
  const keyword = ranking.seeds(Math.max(KEYWORD_SEEDS, count));

  let ranked: Scored[];
  if (meaning) {
    const set = { scopeKey, model: meaning.model };
    const propose = async (): Promise<number[]> => {
      if (store.nearestVectors) {
        // The database cannot apply the filter, so ask for many more than are needed and filter them here.
        const rows = await store.nearestVectors(db, scopeKey, set.model, meaning.vector, 16 * SKETCH_SEEDS);
        const docs = rows.map(({ entry }) => view.docOf(entry));
        return docs.filter((doc) => doc >= 0 && admits(doc)).slice(0, SKETCH_SEEDS);
      }
      const sketches = held.state(sketchesSlot);
      await sketches.catchUp(db, set, view, meaning.vector.length, wanted.maxLoad);
      return sketches.nearest(meaning.vector, view, admits, SKETCH_SEEDS);
    };
    const likenessOf = async (docs: readonly number[]): Promise<Map<number, number>> => {
      const rows = (await vectorsOf(db, set, docs.map(entryOf))).filter((row) => row.vector.length > 0);
      // Models differ in the range of cosines that they use.
      const spread = Math.min(meaning.related, 1 - meaning.related);
      const scaled = (vector: Buffer): number =>
        1 + (cosine(meaning.vector, vectorOf(vector)) - meaning.related) / spread;
      return new Map(rows.map((row) => [view.docOf(row.entry_id), scaled(row.vector)]));
    };
    ranked = await rankWithMeaning(likenessOf, ranking, { keyword, sketch: await propose() });
  } else {
    ranked = ranking.rank(keyword);
  }

  const best = ranked.filter(({ score }) => score > 0).slice(0, Math.max(READ, count));
  const items = await recallablesOf(
    db,
    best.map(({ doc }) => entryOf(doc)),
  );
  const found: Found[] = best.map((scored) => ({
    ...scored,
    item: items.get(entryOf(scored.doc)) as Recallable,
  }));

  const counted = new Set(ranking.names);
  const weights = query.words.map(({ term, stop, emphasis }) => {
    if (stop) return emphasis * Math.min(STOP_WEIGHT, ranking.scale / 20);
    // A word that the query repeats weighs once.
    if (counted.has(term)) return 0;
    counted.add(term);
    return ranking.weight(term);
  });
  const reader = new Reader(query.words, weights, new Map(query.joined.map((term) => [term, ranking.weight(term)])));
  const read = (each: Found): Reading => {
    each.reading ??= reader.read(searchText(each.item));
    return each.reading;
  };
  const weighEvidence = evidenceFor(query, ranking, view.live);
  for (const each of found.slice(0, READ)) {
    const { passage, phrases } = read(each);
    addSignal(each, "passage", (WEIGHTS.passage * passage) / ranking.scale);
    addSignal(each, "phrase", (WEIGHTS.phrase * phrases) / ranking.scale);
    each.evidence = weighEvidence({ reading: read(each), byAuthor: "author" in each.signals, likeness: each.likeness });
  }
  return { found: found.sort(byScore), read };
}
