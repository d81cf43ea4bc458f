import type { SourceRow } from "../store/sources.js";
import type { Store } from "../store/store.js";
import { frame, frameBytes } from "../text/frame.js";
import { overlap } from "./corrections.js";
import { cardOf, citationOfEpisode, episodeHit } from "./episodes/card.js";
import { announcesMore } from "./episodes/replies.js";
import { citationOf, entryOf, offsetIn, rounded, toHit } from "./hit.js";
import type { EpisodeOffer } from "./offers.js";
import type { Found, Retrieval } from "./retrieve.js";
import { excerpt } from "./text/reading.js";
import type { ContextRequest, Hit } from "./types.js";

/** Hosts cut what a hook adds at 10,000 characters. */
export const MAX_CONTEXT_BYTES = 9500;
/** No item gets more than this share of the budget, unless that would leave it under `FAIR_BYTES`. */
const ITEM_SHARE = 0.25;
const FAIR_BYTES = 400;
/** A shorter excerpt says nothing. */
const MIN_EXCERPT_BYTES = 60;
/** Past this share of frame and citations, further short items are not worth their labels. */
const MAX_FRAMING_SHARE = 0.14;
/** Enough for the best few items, however short they are. */
const FREE_FRAMING_BYTES = 280;
/** The share of the best relevant item's score that another needs to come along with it. */
const COMPANY = 0.35;
const DUPLICATE = 0.8;
/** Coding work is told in at most this many cards, and this many of the user's statements. */
const MAX_CARDS = 2;
const MAX_STATEMENTS = 3;
const CARD_BYTES = { most: 800, least: 200 };
/** The share of the budget that memories may take even where that leaves no room for a card. */
const MEMORY_SHARE = 0.5;

const HAS_IT = "the session already has it";
const OVER_BUDGET = "over the budget";
const COPY = "nearly the same as another item";

export interface Packed {
  content: string;
  items: Hit[];
  /** Why each of the other items is not there. */
  reasons: Map<Found, string | undefined>;
}

/** `hit` with as much of its text around `focus` as lets its entry fit `maxBytes`. */
export function fitted(hit: Hit, focus: () => number, maxBytes: number): Hit | undefined {
  let shown = hit;
  for (let room = Buffer.byteLength(hit.content); ; shown = { ...hit, content: excerpt(hit.content, focus(), room) }) {
    const excess = Buffer.byteLength(entryOf(shown)) - maxBytes;
    if (excess <= 0) return shown;
    room = Math.min(room - 1, maxBytes, Math.max(Buffer.byteLength(shown.content) - excess, Math.floor(room / 2)));
    if (room < MIN_EXCERPT_BYTES) return undefined;
  }
}

function alreadyHas({ session, exclude }: Pick<ContextRequest, "session" | "exclude">, hit: Hit): boolean {
  const said = session && hit.session_id === session.id && hit.time >= (session.since ?? "");
  return said || (exclude ?? []).some(({ kind, id }) => kind === hit.kind && id === hit.id);
}

/** The turns of one session and day stand together, and only the first of them carries the date. */
const runOf = ({ kind, id, session_id, time }: Hit): string =>
  kind === "source" && session_id ? `${time.slice(0, 10)} ${session_id}` : `${kind} ${id}`;

/** In the order spoken, or a reply would seem to answer the wrong prompt. A correction stays ahead of what it corrects. */
function entriesOf(run: readonly [Found, Hit][]): string[] {
  const ordered = run.some(([{ signals }]) => signals.correction) ? run : run.toSorted(([a], [b]) => a.doc - b.doc);
  return ordered.map(([, hit], place) => entryOf(hit, place === 0));
}

/** Room for words such as "please remember that". */
const LEAD_CHARS = 32;

type Asker = Pick<ContextRequest, "session" | "exclude">;

/** Fills a context item by item. Each `add` returns why it left the item out, or nothing. */
class Packer {
  readonly items: Hit[] = [];
  private used = frameBytes() - 1;
  private framing = this.used;
  private readonly runs = new Map<string, [Found, Hit][]>();
  private readonly cards: string[] = [];
  private readonly had: Found[];
  private readonly chosen: Found[];
  private episodes = 0;

  constructor(
    private readonly store: Store,
    private readonly retrieval: Retrieval,
    private readonly budget: number,
    private readonly asker: Asker,
  ) {
    // A result that the session was given earlier is not sent again, but counts as chosen. Otherwise a copy of it, or a
    // weaker result, would be sent in its place.
    this.had = retrieval.found.filter((each) => alreadyHas(asker, toHit(store, each)));
    this.chosen = [...this.had];
  }

  /** The prompt says no more than a chosen memory that was made of it, as "remember that…" does. */
  private isKept({ kind, row: prompt }: Found["item"]): boolean {
    if (kind !== "source") return false;
    return this.chosen.some(
      ({ item: { kind, row } }) =>
        kind === "memory" &&
        prompt.content.length < row.content.length + LEAD_CHARS &&
        prompt.content.includes(row.content) &&
        row.evidence.includes(JSON.stringify(prompt.source_id)),
    );
  }

  /** A memory, a turn or a statement, as long as the context stays within `limit` bytes. */
  add(each: Found, limit: number): string | undefined {
    if (this.had.includes(each)) return HAS_IT;
    const hit = { ...toHit(this.store, each), ...(each.stated && { content: each.stated }) };
    if (hit.kind === "source" && this.items.some(({ later }) => later?.some(({ id }) => id === hit.id)))
      return undefined;
    const run = this.runs.get(runOf(hit)) ?? [];
    const label = Buffer.byteLength(citationOf(hit, run.length === 0)) + 2;
    const room = Math.min(limit - this.used - 1, Math.max(FAIR_BYTES, Math.floor(this.budget * ITEM_SHARE)));
    if (room <= label) return OVER_BUDGET;
    // A correction may differ from an earlier result in a single word, so it must not be dropped as a copy.
    const copies = (other: Found): boolean =>
      each.signals.correction && this.had.includes(other)
        ? overlap(each, other) === 1
        : overlap(each, other) >= DUPLICATE;
    if (this.chosen.some(copies) || this.isKept(each.item)) return COPY;
    const shown = fitted(hit, () => (each.stated ? 0 : offsetIn(hit, this.retrieval.read(each).focus)), room);
    if (!shown) return OVER_BUDGET;
    const bytes = Buffer.byteLength(entryOf(shown, run.length === 0)) + 1;
    if (this.framing + label > Math.max(FREE_FRAMING_BYTES, MAX_FRAMING_SHARE * (this.used + bytes)))
      return "over the budget for citations";
    this.used += bytes;
    this.framing += label;
    this.chosen.push(each);
    this.items.push(shown);
    this.runs.set(runOf(hit), [...run, [each, shown]]);
    return undefined;
  }

  /** `left` is the number of cards that may still come, with this one. */
  addCard({ episode, found, later }: EpisodeOffer, left: number): string | undefined {
    const { store } = this;
    if (this.episodes === MAX_CARDS) return "two better episodes are there";
    const room = this.budget - this.used - 1;
    const share = Math.max(Math.min(room, 2 * CARD_BYTES.least), room / Math.min(left, MAX_CARDS - this.episodes) - 1);
    const maxBytes = Math.floor(Math.min(CARD_BYTES.most, share));
    if (maxBytes < CARD_BYTES.least) return OVER_BUDGET;
    const { unmerged_branch } = found.caveats ?? {};
    const card = cardOf(store, episode, { maxBytes, matched: found.item.row as SourceRow, unmerged_branch, later });
    if (card === "") return "nothing came of the request";
    const text = card.slice(citationOfEpisode(store, episode, unmerged_branch).length + 1);
    const hit = {
      ...episodeHit(store, episode, text, rounded(found.score)),
      ...(unmerged_branch && { unmerged_branch }),
    };
    if (this.items.some(({ content }) => content === text)) return COPY;
    if (episode.sources.length <= 2 && this.isKept({ kind: "source", row: episode.first })) return COPY;
    if (Buffer.byteLength(card) > room) return OVER_BUDGET;
    this.episodes++;
    if (alreadyHas(this.asker, hit)) return HAS_IT;
    this.used += Buffer.byteLength(card) + 1;
    this.cards.push(card);
    this.items.push(hit);
    return undefined;
  }

  content(): string {
    const entries = [...[...this.runs.values()].flatMap(entriesOf), ...this.cards];
    return entries.length > 0 ? frame(entries.join("\n")) : "";
  }
}

const isRelevant = ({ evidence = 0 }: Found): boolean => evidence >= 1;

/** In plain conversation a weaker turn comes along with a relevant one, since an answer often spans several. */
function keepsCompany({ signals, likeness = 0, score }: Found, anchor: Found): boolean {
  const supported = (signals.words ?? 0) + (signals.neighbours ?? 0) + (signals.date ?? 0) > 0 || likeness >= 0.6;
  return supported && score >= COMPANY * anchor.score;
}

/** Chooses what a prompt gets, within `budget` bytes for the whole string: memories, then turns, then episodes. */
export function pack(store: Store, retrieval: Retrieval, budget: number, asker: Asker): Packed {
  const { found, episodes, isWork } = retrieval;
  const packer = new Packer(store, retrieval, budget, asker);
  const reasons = new Map<Found, string | undefined>();
  const beforeCards = budget - Math.min(episodes.length, MAX_CARDS) * CARD_BYTES.most;
  const limit = Math.max(beforeCards, budget * MEMORY_SHARE, Math.min(budget, frameBytes() + FAIR_BYTES));

  const memories = found.filter((each) => each.item.kind === "memory" && isRelevant(each));
  // A turn that corrects a memory stays ahead of it.
  const corrects = (each: Found): boolean =>
    memories.length > 0 && isRelevant(each) && "correction" in each.signals && (!each.inWork || !!each.stated);
  for (const each of found) if (memories.includes(each) || corrects(each)) reasons.set(each, packer.add(each, limit));

  const anchor = found.find(isRelevant);
  const statements = found.filter((each) => each.stated && isRelevant(each)).slice(0, MAX_STATEMENTS);
  function whyNot(each: Found): string | undefined {
    const { kind, row } = each.item;
    if (!anchor && episodes.length === 0) return "nothing matches enough of the prompt";
    if (each.inWork) return statements.includes(each) ? undefined : "not in a relevant episode";
    if (!isRelevant(each) && (isWork || !anchor || !keepsCompany(each, anchor)))
      return "much weaker than the best match";
    const remark = kind === "source" && row.author === "assistant" && row.content.length < 300;
    return remark && announcesMore(row.content) ? "it only says what the agent is about to do" : undefined;
  }
  for (const each of found) if (!reasons.has(each)) reasons.set(each, whyNot(each) ?? packer.add(each, limit));

  episodes.forEach((offer, place) => {
    const reason = packer.addCard(offer, episodes.length - place);
    const rows = new Set(offer.episode.sources.map(({ id }) => id));
    for (const each of found)
      if (each.inWork && rows.has(each.item.row.id) && reasons.get(each)) reasons.set(each, reason);
  });
  return { content: packer.content(), items: packer.items, reasons };
}
