import { writtenBy } from "../memory/authors.js";
import type { Recallable } from "../memory/projection.js";
import { handleOf } from "../model/fields.js";
import { publicId, type Store } from "../store/store.js";
import { clipBytes } from "../text/clip.js";
import { defuse } from "../text/frame.js";
import type { Caveats } from "./caveats.js";
import { timeOf } from "./index/segment.js";
import { excerpt } from "./text/reading.js";
import type { Freshness, Hit } from "./types.js";

const WARNINGS: Record<Freshness, string> = {
  fresh: "",
  stale: "STALE: the cited code has changed",
  missing: "MISSING: the cited code is gone",
};
/** A line of stored text that imitates a citation. */
const FORGED_CITATION = /^\[(?=[s#](?:\d+|[\da-f-]{8,})[ \]])/gm;

const PASSAGE_BYTES = 400;

export const rounded = (score: number): number => Math.round(score * 10_000) / 10_000;

export function toHit(
  store: Store,
  { item, score, freshness, caveats }: { item: Recallable; score: number; freshness?: Freshness; caveats?: Caveats },
): Hit {
  const { kind, row } = item;
  return {
    kind,
    id: publicId(store, row),
    ...(kind === "source"
      ? { source_id: row.source_id, ...(row.author && { author: row.author }) }
      : { title: row.title, type: row.type }),
    ...(row.session_id && { session_id: row.session_id }),
    ...writtenBy(row),
    time: timeOf(item),
    content: row.content,
    score: rounded(score),
    ...(freshness && { freshness }),
    ...caveats,
  };
}

/** Where in a hit's `content` an offset in its searched text falls. A memory is searched with its title in front. */
export const offsetIn = ({ title, content }: Hit, offset: number): number =>
  Math.min(content.length, Math.max(0, offset - (title === undefined ? 0 : title.length + 1)));

/** Gives a long hit the part of it that matched. `focus` is that part's offset in the searched text. */
export function withPassage(hit: Hit, focus: () => number): Hit {
  if (Buffer.byteLength(hit.content) <= PASSAGE_BYTES) return hit;
  return { ...hit, passage: excerpt(hit.content, offsetIn(hit, focus()), PASSAGE_BYTES) };
}

const oneLine = (text: string): string => text.replace(/[\s[\]]+/g, " ");

export const branchNote = (branch: string | undefined): string =>
  branch ? `on branch ${clipBytes(oneLine(branch), 64)}, NOT MERGED here` : "";

export const byLine = (name: string | undefined): string => (name ? `by ${clipBytes(oneLine(name), 48).trim()}` : "");

/** Such as `[#12 2026-01-31 decision by ana]` or `[s40 2026-01-31 user]`. */
export function citationOf(hit: Hit, dated = true): string {
  const { kind, id, time, type, author, freshness = "fresh" } = hit;
  const doubts = [WARNINGS[freshness], branchNote(hit.unmerged_branch), hit.later && "REVERSED"];
  const who = clipBytes(oneLine(type ?? author ?? ""), 32).trim();
  return `[${[handleOf(kind, id), dated && time.slice(0, 10), who, byLine(hit.written_by), ...doubts].filter(Boolean).join(" ")}]`;
}

export const laterLines = (later: Hit["later"] = []): string =>
  later
    .map(({ id, time, content }) => `\n[${handleOf("source", id)} ${time.slice(0, 10)} user, later] ${content}`)
    .join("");

/** A hit as an entry inside a frame. */
export function entryOf(hit: Hit, dated = true): string {
  const title = hit.title && !hit.content.startsWith(hit.title) ? `${hit.title.replace(/\s+/g, " ")}: ` : "";
  // They are part of the entry, so no budget can give the item without them.
  const later = laterLines(hit.later);
  return defuse(`${citationOf(hit, dated)} ${title}${hit.content.replace(FORGED_CITATION, "\\[")}${later}`);
}
