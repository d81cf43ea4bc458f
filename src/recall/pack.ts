import type { Store } from "../store/store.js";
import { frame, frameBytes } from "../text/frame.js";
import { overlap } from "./corrections.js";
import { citationOf, entryOf, toHit } from "./hit.js";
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

export interface Packed {
  content: string;
  items: Hit[];
  /** Why each of the other items is not there. */
  reasons: Map<Found, string>;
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

/** Chooses what a prompt gets, best first, within `budget` bytes for the whole string. */
export function pack(
  store: Store,
  { found, read }: Retrieval,
  budget: number,
  request: Pick<ContextRequest, "session" | "exclude">,
): Packed {
  const hits = new Map(found.map((each) => [each, toHit(store, each)]));
  const anchor = found.find(({ evidence = 0 }) => evidence >= 1);
  // A result that the session was given earlier is not sent again, but counts as chosen. Otherwise a copy of it, or a
  // weaker result, would be sent in its place.
  const had = found.filter((each) => alreadyHas(request, hits.get(each) as Hit));
  const chosen = [...had];
  const items: Hit[] = [];
  const runs = new Map<string, [Found, Hit][]>();
  const reasons = new Map<Found, string>();
  let used = frameBytes() - 1;
  let framing = used;

  function place(each: Found, hit: Hit): string | undefined {
    if (had.includes(each)) return "the session already has it";
    if (!anchor) return "nothing matches enough of the prompt";
    const supported =
      (each.signals.words ?? 0) + (each.signals.neighbours ?? 0) + (each.signals.date ?? 0) > 0 ||
      (each.likeness ?? 0) >= 0.6;
    if ((each.evidence ?? 0) < 1 && (!supported || each.score < COMPANY * anchor.score)) {
      return "much weaker than the best match";
    }
    const run = runs.get(runOf(hit)) ?? [];
    const label = Buffer.byteLength(citationOf(hit, run.length === 0)) + 2;
    const room = Math.min(budget - used - 1, Math.max(FAIR_BYTES, Math.floor(budget * ITEM_SHARE)));
    if (room <= label) return "over the budget";
    // A correction may differ from an earlier result in a single word, so it must not be dropped as a copy.
    const copies = (other: Found): boolean =>
      each.signals.correction && had.includes(other) ? overlap(each, other) === 1 : overlap(each, other) >= DUPLICATE;
    if (chosen.some(copies)) return "nearly the same as another item";
    const titleLength = hit.title === undefined ? 0 : hit.title.length + 1;
    const focus = (): number => Math.min(hit.content.length, Math.max(0, read(each).focus - titleLength));
    const shown = fitted(hit, focus, room);
    if (!shown) return "over the budget";
    const bytes = Buffer.byteLength(entryOf(shown, run.length === 0)) + 1;
    if (framing + label > Math.max(FREE_FRAMING_BYTES, MAX_FRAMING_SHARE * (used + bytes)))
      return "over the budget for citations";
    used += bytes;
    framing += label;
    chosen.push(each);
    items.push(shown);
    runs.set(runOf(hit), [...run, [each, shown]]);
    return undefined;
  }

  for (const [each, hit] of hits) {
    const reason = place(each, hit);
    if (reason) reasons.set(each, reason);
  }
  return { content: items.length > 0 ? frame([...runs.values()].flatMap(entriesOf).join("\n")) : "", items, reasons };
}
