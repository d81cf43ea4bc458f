// Sessions and the answers of `why` as plain text, for the terminal and for tool results.
import type { Authorship, EpisodeView, SessionHistory, SessionPage, Why } from "../../model/episode.js";
import { handleOf, type Id } from "../../model/fields.js";
import type { Source } from "../../model/source.js";
import { clipBytes, oneLine } from "../../text/clip.js";
import { listOfFiles } from "./card.js";
import { SHOWN_BYTES } from "./sessions.js";

const MAX_LISTED_EPISODES = 5;

const cite = (id: Id): string => handleOf("source", id);
const count = (number: number, noun: string): string => `${number} ${noun}${number === 1 ? "" : "s"}`;

/** Such as `2026-01-31 09:30`, in this machine's time zone. */
export function localTime(time: string): string {
  const date = new Date(time);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16).replace("T", " ");
}

const labelled = (facts: Record<string, string | undefined>): string[] =>
  Object.entries(facts).flatMap(([name, text]) => (text ? `  ${name}: ${oneLine(text, 700)}` : []));

function headline({ session_id, host, started_at, episodes, source_count }: SessionHistory): string {
  const marks = [
    localTime(started_at),
    host,
    episodes.at(-1)?.branch,
    count(episodes.length, "episode"),
    count(source_count, "source"),
  ];
  return oneLine(`Session ${session_id || "unknown"} (${marks.filter(Boolean).join(", ")})`, 700);
}

export function describeHistory(session: SessionHistory): string {
  const earlier = session.episodes.length - MAX_LISTED_EPISODES;
  const lines = session.episodes
    .slice(-MAX_LISTED_EPISODES)
    .map(
      ({ id, request, outcome, files }) =>
        `  ${cite(id)} ${oneLine(request || outcome || listOfFiles(files) || "(commands only)", 110)}`,
    );
  return [headline(session), ...(earlier > 0 ? [`  (${earlier} earlier)`] : []), ...lines].join("\n");
}

const commitsOf = ({ commits }: EpisodeView): string =>
  commits.map(({ id, subject }) => `${id.slice(0, 8)} ${subject}`).join("; ");

function describeEpisode(episode: EpisodeView): string[] {
  const { id, request, outcome, outcome_id, files, checks } = episode;
  const report = outcome_id === undefined ? {} : { [`Outcome (${cite(outcome_id)})`]: oneLine(outcome, 300) };
  const checked = checks
    .slice(0, 3)
    .map(({ command, failed }) => `${oneLine(command, 120)}${failed ? " (failed)" : ""}`);
  const facts = {
    ...report,
    Changed: listOfFiles(files),
    "Checked with": checked.join("; "),
    Commits: commitsOf(episode),
  };
  return [`Episode ${cite(id)}: ${oneLine(request, 160)}`, ...labelled(facts)];
}

/** Lines after the first are indented, so stored text cannot pass for another source. */
function describeSource(
  { id, author, occurred_at, content }: Source,
  isCited: boolean,
  whole: (handle: string) => string,
): string {
  const shown = clipBytes(content, SHOWN_BYTES);
  const text = shown === content ? content : `${shown}…\n(Cut short. ${whole(cite(id))})`;
  const marks = [cite(id), localTime(occurred_at).slice(11), oneLine(author ?? "", 32), isCited && "cited"];
  return `[${marks.filter(Boolean).join(" ")}] ${text.replace(/[\r\n]+/g, "\n    ")}`;
}

/** How the reader gets more, which differs between the terminal and a tool call. */
export interface ReadOn {
  page(offset: number): string;
  whole(handle: string): string;
}

export function describePage(page: SessionPage, readOn: ReadOn): string {
  const { sources, offset, source_count, previous_offset, next_offset, cited } = page;
  const [from = "", to = ""] = [sources[0]?.occurred_at, sources.at(-1)?.occurred_at];
  const episodes = page.episodes.filter(({ started_at, ended_at }) => started_at <= to && ended_at >= from);
  const place = [
    `Sources ${offset + 1} to ${offset + sources.length} of ${source_count}.`,
    previous_offset !== undefined && `Earlier: ${readOn.page(previous_offset)}.`,
    next_offset !== undefined && `Next: ${readOn.page(next_offset)}.`,
  ];
  return [
    headline(page),
    ...episodes.slice(0, MAX_LISTED_EPISODES).flatMap(describeEpisode),
    "",
    ...sources.map((source) => describeSource(source, source.id === cited, readOn.whole)),
    "",
    place.filter(Boolean).join(" "),
  ].join("\n");
}

function describeAuthorship(entry: Authorship, path: string): string {
  const { edit_id, edited_at, session_id, branch, request, follow_up, reason } = entry;
  const where = [`session ${session_id}`, branch && `on ${branch}`, entry.path !== path && `in ${entry.path}`];
  return [
    `[${cite(edit_id)} ${localTime(edited_at)}] ${oneLine(where.filter(Boolean).join(", "), 700)}`,
    ...labelled({ Asked: request, Then: follow_up, Reason: reason || "none was given", Commits: commitsOf(entry) }),
  ].join("\n");
}

export function describeWhy({ path, line, sessions }: Why): string {
  if (sessions.length > 0) return sessions.map((entry) => describeAuthorship(entry, path)).join("\n");
  return `unknown: no recorded edit is known to have written ${line === undefined ? path : `line ${line} of ${path}`}.`;
}
