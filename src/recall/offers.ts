// What a scope of coding work may say unasked, beside its memories: episodes, and what the user stated.
import { recallablesOf } from "../store/search-entries.js";
import type { SourceRow } from "../store/sources.js";
import type { Db } from "../store/store.js";
import type { Episode } from "./episodes/episode.js";
import { episodesHolding } from "./episodes/read.js";
import type { IndexView } from "./index/view.js";
import type { WorkRelevance } from "./relevance-work.js";
import type { Found } from "./retrieve.js";
import type { Query } from "./text/query.js";
import { statementsIn } from "./text/statements.js";
import { sentencesOf } from "./text/terms.js";
import type { Hit } from "./types.js";

/** How many of the best exchanges are considered for a card, and how many are read: some have no outcome to tell. */
const CONSIDERED = 6;
const READ = 3;
/** Once one exchange is relevant, another needs this much evidence, and this share of the best score. */
const COMPANY = { evidence: 0.7, score: 0.5 };
/** What an exchange's own evidence adds to its score, which is mostly that of its session, when cards are chosen. */
const EVIDENCE_WEIGHT = 0.7;
/** A sentence of at least `shortest` characters that this many different `prompts` hold belongs to a template. */
const TEMPLATE = { prompts: 3, shortest: 16, newest: 24, characters: 6000 };

export type IsTemplate = (sentence: string) => boolean;

export interface EpisodeOffer {
  episode: Episode;
  /** The episode's best hit. */
  found: Found;
  /** What the user has since said against its outcome. */
  later?: Hit["later"];
}

/** The episodes that are relevant enough, best first. `compared` are all documents whose likeness may be known. */
export async function episodeOffers(
  db: Db,
  view: IndexView,
  found: readonly Found[],
  compared: readonly Pick<Found, "doc" | "likeness">[],
  relevance: WorkRelevance,
  isTemplate: IsTemplate,
): Promise<EpisodeOffer[]> {
  const exchangeOf = ({ doc }: Found) => view.sessions.exchangeOf(doc);
  const work = found.filter(({ inWork }) => inWork);
  const leads = work
    .filter((each, place) => work.findIndex((other) => exchangeOf(other) === exchangeOf(each)) === place)
    .slice(0, CONSIDERED)
    .map((lead) => {
      const { first, reply } = exchangeOf(lead);
      const likenesses = compared.flatMap(({ doc, likeness }) =>
        doc === first || doc === reply ? (likeness ?? []) : [],
      );
      const likeness = likenesses.length > 0 ? Math.max(...likenesses) : undefined;
      const readings = work.flatMap(({ doc, reading }) => (doc === first || doc === reply ? (reading ?? []) : []));
      return { lead, evidence: relevance.of(lead.doc, likeness, readings) };
    });
  const anchor = leads.find(({ evidence }) => evidence >= 1)?.lead;
  if (!anchor) return [];
  const chosen = leads
    .filter(({ lead, evidence }) => evidence >= COMPANY.evidence && scoreAlone(lead) >= COMPANY.score * anchor.score)
    .sort((a, b) => worthOf(b) - worthOf(a))
    .slice(0, READ)
    .map(({ lead }) => lead);
  const episodes = await episodesHolding(
    db,
    chosen.map(({ item }) => item.row as SourceRow),
  );
  const offers: EpisodeOffer[] = [];
  for (const lead of chosen) {
    const episode = episodes.get(lead.item.row.id);
    if (episode && !offers.some((offer) => offer.episode === episode)) offers.push({ episode, found: lead });
  }
  return offers.map((offer) => ({ ...offer, episode: withoutTemplate(offer.episode, isTemplate) }));
}

const scoreAlone = ({ score, signals }: Found): number => score - (signals.repeat ?? 0);

const worthOf = ({ lead, evidence }: { lead: Found; evidence: number }): number =>
  scoreAlone(lead) + EVIDENCE_WEIGHT * evidence;

/** Learns from the scope's newest prompts and from those that were found. */
export async function templatesOf(db: Db, view: IndexView, found: readonly Found[]): Promise<IsTemplate> {
  const entries: number[] = [];
  for (let doc = view.size - 1; doc >= 0 && entries.length < TEMPLATE.newest; doc--) {
    if (view.has(doc, "prompt")) entries.push(view.entries[doc] as number);
  }
  const items = [
    ...(await recallablesOf(db, entries)).values(),
    ...found.flatMap(({ doc, item }) => (view.has(doc, "prompt") ? item : [])),
  ];
  const prompts = [...new Set(items.map(({ row }) => row.content.slice(0, TEMPLATE.characters)))];
  return (sentence) =>
    sentence.length >= TEMPLATE.shortest &&
    prompts.filter((text) => text.includes(sentence)).length >= TEMPLATE.prompts;
}

function withoutTemplate(episode: Episode, isTemplate: IsTemplate): Episode {
  const { request } = episode;
  if (!request) return episode;
  const own = sentencesOf(request.content.slice(0, TEMPLATE.characters)).filter((each) => !isTemplate(each.trim()));
  return own.length > 0 ? { ...episode, request: { ...request, content: own.join("") } } : episode;
}

/** What this prompt states, without the sentences of a template and those that the query itself holds. */
export function statedIn({ item, doc }: Found, view: IndexView, query: Query, isTemplate: IsTemplate): string {
  const statements = statementsIn(item.row.content, view.has(doc, "noted"));
  return statements.filter((sentence) => !query.whole.includes(sentence) && !isTemplate(sentence)).join(" ");
}
