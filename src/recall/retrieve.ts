import type { Recallable } from "../memory/projection.js";
import type { HeldScope } from "../scope/cache.js";
import { recallablesOf } from "../store/search-entries.js";
import { vectorsOf } from "../store/search-vectors.js";
import type { Db, Store } from "../store/store.js";
import type { Caveats } from "./caveats.js";
import { labelOf, minuteOf, searchText, toolTerm } from "./index/segment.js";
import { type IndexView, ViewCache } from "./index/view.js";
import { type EpisodeOffer, episodeOffers, statedIn, templatesOf } from "./offers.js";
import { addSignal, byScore, Ranking, type Scored } from "./rank.js";
import { WORK_WEIGHTS, WorkRanking } from "./rank-work.js";
import { Evidence } from "./relevance.js";
import { WorkRelevance } from "./relevance-work.js";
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
/** The best memories, and the best prompts that state something, are looked at wherever they rank. */
const KEPT_SEEDS = 6;
/** A query of this many words and characters may be a command or an error, and is compared with the best actions. */
const VERBATIM = { minWords: 3, maxCharacters: 1000, actions: 32 };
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
  caveats?: Caveats;
  /** It is a prompt, reply or action of coding work, and so is offered as part of its episode and not as a turn. */
  inWork: boolean;
  /** It is a prompt that states something. `stated` holds those sentences, and `evidence` is then theirs. */
  states: boolean;
  stated?: string;
}

export interface Retrieval {
  /** Best first. */
  found: Found[];
  /** The scope holds coding work. */
  isWork: boolean;
  episodes: EpisodeOffer[];
  read(found: Found): Reading;
}

export interface Wanted
  extends Pick<SearchRequest, "kind" | "type" | "personal" | "among" | "sessions">,
    Pick<ContextRequest, "session"> {
  query: Query;
  meaning: Meaning | undefined;
  count: number;
  /** Also judge what is relevant enough for a context. */
  offers: boolean;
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

function filterOf(
  view: IndexView,
  { kind, type, personal, among, sessions, session }: Wanted,
): (doc: number) => boolean {
  const memoriesOnly = kind === "memory" || type !== undefined || personal !== undefined;
  const label = labelOf(type?.trim() ?? null);
  const only = sessions && new Set([...sessions].map((id) => hash(id)));
  const own = session && hash(session.id);
  // The index stores times to the minute only, so `pack` checks the exact time again.
  const since = session?.since ? minuteOf(session.since) : Number.NEGATIVE_INFINITY;
  return (doc) => {
    if (among && !among.has(view.entries[doc] as number)) return false;
    if (only && (view.has(doc, "memory") || !only.has(view.fact(doc, "session")))) return false;
    if (!view.has(doc, "memory")) {
      return !memoriesOnly && !(view.fact(doc, "session") === own && view.fact(doc, "time") > since);
    }
    if (kind === "source" || (label !== 0 && view.fact(doc, "label") !== label)) return false;
    return personal === undefined || view.has(doc, "personal") === personal;
  };
}

type Ranked = Scored & Pick<Found, "likeness">;

/** Adds the nearest vectors to the keyword seeds, and likeness in meaning to the scores. */
async function rankWithMeaning(
  likenessOf: (docs: readonly number[]) => Promise<Map<number, number>>,
  ranking: Ranking,
  seeds: { keyword: number[]; sketch: number[] },
  isKept: (doc: number) => boolean,
): Promise<Ranked[]> {
  const near = await likenessOf(seeds.sketch);
  const nearest = [...near].filter(([, likeness]) => likeness >= 0.5).sort((a, b) => b[1] - a[1]);
  const proposed = nearest.flatMap(([doc], place) => (place < MEANING_SEEDS || isKept(doc) ? doc : []));
  const ranked = ranking.rank([...seeds.keyword, ...proposed]);
  const compared = ranked.filter(({ doc }, place) => place < COMPARED || near.has(doc) || isKept(doc));
  const known = new Map([...near, ...(await likenessOf(compared.flatMap(({ doc }) => (near.has(doc) ? [] : doc))))]);
  const top = Math.max(0, ...known.values());
  return compared.map((scored) => {
    const likeness = known.get(scored.doc);
    // An item without a vector is taken to be as near as its words suggest.
    const assumed = likeness ?? (top * (scored.signals.words ?? 0)) / ranking.weights.words;
    addSignal(scored, "meaning", ranking.weights.meaning * Math.max(0, assumed));
    return { ...scored, likeness };
  });
}

/** The two ways to ask a scope's vectors about a query: which documents are near, and how near these are. */
function vectorsFor(
  { store, db, held, scopeKey }: Snapshot,
  view: IndexView,
  { model, vector, related }: Meaning,
  admits: (doc: number) => boolean,
) {
  const set = { scopeKey, model };
  return {
    async propose(maxLoad: number): Promise<number[]> {
      if (store.nearestVectors) {
        // The database cannot apply the filter, so ask for many more than are needed and filter them here.
        const rows = await store.nearestVectors(db, scopeKey, model, vector, 16 * SKETCH_SEEDS);
        const docs = rows.map(({ entry }) => view.docOf(entry));
        return docs.filter((doc) => doc >= 0 && admits(doc)).slice(0, SKETCH_SEEDS);
      }
      const sketches = held.state(sketchesSlot);
      await sketches.catchUp(db, set, view, vector.length, maxLoad);
      return sketches.nearest(vector, view, admits, SKETCH_SEEDS);
    },
    async likenessOf(docs: readonly number[]): Promise<Map<number, number>> {
      const entries = docs.map((doc) => view.entries[doc] as number);
      const rows = (await vectorsOf(db, set, entries)).filter((row) => row.vector.length > 0);
      // Models differ in the range of cosines that they use.
      const spread = Math.min(related, 1 - related);
      const scaled = (stored: Buffer): number => 1 + (cosine(vector, vectorOf(stored)) - related) / spread;
      return new Map(rows.map((row) => [view.docOf(row.entry_id), scaled(row.vector)]));
    },
  };
}

const squeezed = (text: string): string => text.replace(/\s+/g, " ").trim();

/** The commands and errors that hold the query word for word. */
async function verbatimActions(db: Db, view: IndexView, ranking: Ranking, query: Query): Promise<number[]> {
  const plausible = query.words.length >= VERBATIM.minWords && query.whole.length <= VERBATIM.maxCharacters;
  if (!plausible || !(ranking instanceof WorkRanking)) return [];
  const entries = ranking.bestActions(VERBATIM.actions).map((doc) => view.entries[doc] as number);
  const wanted = squeezed(query.whole);
  const actions = [...(await recallablesOf(db, entries))];
  return actions.flatMap(([entry, { row }]) => (squeezed(row.content).includes(wanted) ? view.docOf(entry) : []));
}

function readerFor(query: Query, ranking: Ranking): Reader {
  const counted = new Set(ranking.names);
  const weights = query.words.map(({ term, stop, emphasis }) => {
    if (stop) return emphasis * Math.min(STOP_WEIGHT, ranking.scale / 20);
    // A word that the query repeats weighs once.
    if (counted.has(term)) return 0;
    counted.add(term);
    return ranking.weight(term);
  });
  return new Reader(query.words, weights, new Map(query.joined.map((term) => [term, ranking.weight(term)])));
}

/** Finds and orders a scope's best items. */
export async function retrieve(snapshot: Snapshot, wanted: Wanted): Promise<Retrieval> {
  const { db, held, scopeKey } = snapshot;
  const { query, meaning, count, offers } = wanted;
  const view = await held.state(viewsSlot).open(db, scopeKey);
  const entryOf = ({ doc }: Scored): number => view.entries[doc] as number;
  const admits = filterOf(view, wanted);
  const terms = [...query.terms.keys()];
  const lists = await view.lists(db, view.tally.actions > 0 ? [...terms, ...terms.map(toolTerm)] : terms);
  const ranking = new (view.isWork ? WorkRanking : Ranking)(view, query, lists, admits);
  const kept = new Set([
    ...(offers && view.tally.memories > 0 ? ranking.bestKept("memory", KEPT_SEEDS) : []),
    ...(offers && view.isWork && view.tally.statements > 0 ? ranking.bestKept("states", KEPT_SEEDS) : []),
  ]);
  const isKept = (doc: number): boolean => kept.has(doc) || (offers && view.has(doc, "memory"));
  const verbatim = await verbatimActions(db, view, ranking, query);
  const keyword = [...ranking.seeds(Math.max(KEYWORD_SEEDS, count)), ...kept, ...verbatim];

  let ranked: Ranked[];
  if (meaning) {
    const vectors = vectorsFor(snapshot, view, meaning, (doc) => !view.has(doc, "action") && admits(doc));
    const seeds = { keyword, sketch: await vectors.propose(wanted.maxLoad) };
    ranked = await rankWithMeaning(vectors.likenessOf, ranking, seeds, (doc) => isKept(doc) || verbatim.includes(doc));
  } else {
    ranked = ranking.rank(keyword);
  }
  for (const each of ranked) if (verbatim.includes(each.doc)) addSignal(each, "verbatim", WORK_WEIGHTS.verbatim);

  const best = ranking
    .order(ranked)
    .filter(({ doc, score }, place) => score > 0 && (place < Math.max(READ, count) || isKept(doc)));
  const items = await recallablesOf(db, best.map(entryOf));
  const found: Found[] = best.map((scored) => ({
    ...scored,
    item: items.get(entryOf(scored)) as Recallable,
    inWork: view.isWork && (["prompt", "reply", "action"] as const).some((flag) => view.has(scored.doc, flag)),
    states: view.has(scored.doc, "states"),
  }));

  const reader = readerFor(query, ranking);
  const read = (each: Found): Reading => {
    each.reading ??= reader.read(searchText(each.item));
    return each.reading;
  };
  const { weights, scale } = ranking;
  const isTemplate = offers && view.isWork ? await templatesOf(db, view, found) : undefined;
  const evidence = new Evidence(query, ranking, view);
  for (const each of found.filter(({ doc }, place) => place < READ || isKept(doc))) {
    const { likeness, signals } = each;
    addSignal(each, "passage", (weights.passage * read(each).passage) / scale);
    addSignal(each, "phrase", (weights.phrase * read(each).phrases) / scale);
    if (!each.inWork) {
      const match = { reading: read(each), byAuthor: "author" in signals, likeness };
      each.evidence = evidence.of(match, each.item.kind === "memory" ? "memory" : undefined);
    } else if (isTemplate && each.states) {
      each.stated = statedIn(each, view, query, isTemplate);
      // The vector is of the whole prompt, so it speaks for the statement only if that is most of it.
      const isMost = 2 * each.stated.length > each.item.row.content.length;
      const match = { reading: reader.read(each.stated), byAuthor: false, likeness: isMost ? likeness : undefined };
      each.evidence = evidence.of(match, "states");
    }
  }
  found.sort(byScore);
  const tellsEpisodes = isTemplate && query.specific > 0 && ranking instanceof WorkRanking;
  const episodes = tellsEpisodes
    ? await episodeOffers(
        db,
        view,
        found,
        ranked,
        new WorkRelevance(view, query, lists, ranking, isTemplate),
        isTemplate,
      )
    : [];
  return { found, isWork: view.isWork, episodes, read };
}
