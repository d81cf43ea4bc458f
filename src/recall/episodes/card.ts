// An episode in a few lines, for a model that has not seen the session.

import { actionOf } from "../../memory/actions.js";
import { writtenBy } from "../../memory/authors.js";
import type { Recallable } from "../../memory/projection.js";
import { handleOf } from "../../model/fields.js";
import type { SourceRow } from "../../store/sources.js";
import { publicId, type Store } from "../../store/store.js";
import { oneLine } from "../../text/clip.js";
import { defuse } from "../../text/frame.js";
import { branchNote, byLine, laterLines } from "../hit.js";
import type { Hit } from "../types.js";
import type { Episode } from "./episode.js";
import { gistOf } from "./replies.js";
import { sharedBy, subjectOf } from "./subject.js";
import { reportOf } from "./turns.js";

const CARD_BYTES = 800;
const MAX_FILES = 4;
/** How far into a long request its subject is looked for. */
const MAX_REQUEST_LINES = 12;

export interface CardOptions {
  /** For the whole entry, with its citation. */
  maxBytes?: number;
  /** The source that made the episode relevant. A command is shown with its errors, and a follow-up with its reply. */
  matched?: SourceRow;
  /** Named in the citation. */
  unmerged_branch?: string;
  /** Part of the entry, so no budget can give the card without them. They come on top of `maxBytes`. */
  later?: Hit["later"];
}

/** The outcome as a card tells it, if there is one. */
export const toldBy = ({ outcome }: Episode): Recallable[] =>
  outcome ? [{ kind: "source", row: { ...outcome, content: gistOf(outcome.content, CARD_BYTES / 2) } }] : [];

/** A request on one line. Of a long one, that is the early line which the outcome takes up, not a template's opening. */
export function requestLine({ request, outcome }: Pick<Episode, "request" | "outcome">, maxBytes: number): string {
  const text = request?.content ?? "";
  if (!outcome || Buffer.byteLength(text) <= maxBytes) return oneLine(text, maxBytes);
  const reported = subjectOf(outcome.content);
  const lines = text
    .split("\n", 4 * MAX_REQUEST_LINES)
    .filter((line) => line.trim())
    .slice(0, MAX_REQUEST_LINES);
  const shares = lines.map((line) => {
    const subject = subjectOf(oneLine(line, 200));
    return line.trim().split(/\s+/, 4).length < 4 ? 0 : sharedBy(subject, reported) / (subject.size + 2);
  });
  const enough = 0.6 * Math.max(...shares);
  return oneLine(lines.slice(shares.findIndex((share) => share >= enough)).join(" "), maxBytes);
}

/** As many of the names as fit, and at least one. */
export function listOfFiles(files: readonly string[], maxBytes = 300): string {
  const list = (count: number): string =>
    files.slice(0, count).join(", ") + (files.length > count ? ` and ${files.length - count} more` : "");
  let count = MAX_FILES;
  while (count > 1 && Buffer.byteLength(list(count)) > maxBytes) count--;
  return list(count);
}

/** The card without its citation. It is empty when nothing came of the request: that alone is not worth recalling. */
export function cardText(episode: Episode, { maxBytes = CARD_BYTES, matched }: CardOptions = {}): string {
  const { files, checks, commits, branch, outcome, turns } = episode;
  const action = matched && actionOf(matched);
  const share = (part: number): number => Math.floor(maxBytes * part);
  if (!outcome && files.length === 0 && commits.length === 0 && action?.kind !== "command") return "";
  // "Commit this" after a remark that changed nothing commits an earlier task's work.
  const onlyTalked = turns[0]?.sources.every((row) => !row.action);
  if (!outcome && files.length === 0 && commits.length > 0 && onlyTalked) return "";

  const turn = matched && turns.slice(1).find(({ sources }) => sources.some(({ id }) => id === matched.id));
  const aside = turn && !action ? reportOf(turn) : undefined;
  const commit = commits.at(-1);
  const check = checks.find(({ failed }) => !failed);
  const details = [
    [
      "Ran",
      action?.kind === "command" ? [oneLine(action.command, share(0.2)), ...action.errors.slice(-2)].join(" → ") : "",
      0.45,
    ],
    ["Asked", requestLine(episode, share(0.2)), 0.2],
    ["Changed", listOfFiles(files, share(0.18)), 0.25],
    ["Also", aside && aside !== outcome ? gistOf(aside.content, share(0.25)) : "", 0.25],
    ["Commit", commit ? `${commit.id.slice(0, 8)}${branch ? ` on ${branch}` : ""} ${commit.subject}` : "", 0.15],
    ["Checked with", check && check.command.length <= share(0.15) ? check.command : "", 0.15],
  ] as const;
  // The outcome has its share first, then the details in their order, and what they leave goes back to the outcome.
  let room = maxBytes - Math.min(share(0.5), outcome ? Buffer.byteLength(gistOf(outcome.content, maxBytes)) : 30);
  let rest = "";
  for (const [label, text, part] of details) {
    const line = `\n  ${label}: ${oneLine(text, share(part))}`;
    if (text === "" || Buffer.byteLength(line) > room) continue;
    rest += line;
    room -= Buffer.byteLength(line);
  }
  const lead = outcome ? gistOf(outcome.content, maxBytes - Buffer.byteLength(rest)) : "No result was reported.";
  return lead + rest;
}

export const citationOfEpisode = (store: Store, { first, ended_at }: Episode, unmerged?: string): string =>
  `[${handleOf("source", publicId(store, first))} ${ended_at.slice(0, 10)} episode${first.written_by ? ` ${byLine(first.written_by)}` : ""}${unmerged ? ` ${branchNote(unmerged)}` : ""}]`;

/** The card as an entry inside a frame, or empty. Stored text cannot start a line of it, so it cannot forge a citation. */
export function cardOf(
  store: Store,
  episode: Episode,
  { maxBytes = CARD_BYTES, matched, unmerged_branch, later }: CardOptions = {},
): string {
  const citation = citationOfEpisode(store, episode, unmerged_branch);
  const since = laterLines(later);
  const text = cardText(episode, { maxBytes: maxBytes - citation.length - 1, matched });
  return text && defuse(`${citation} ${text}${since}`);
}

/** `content` is what is shown of it, usually `cardText`. */
export function episodeHit(store: Store, episode: Episode, content: string, score: number): Hit {
  const { first, session_id, ended_at } = episode;
  return {
    kind: "episode",
    id: publicId(store, first),
    source_id: first.source_id,
    session_id,
    ...writtenBy(first),
    time: ended_at,
    content,
    score,
  };
}
