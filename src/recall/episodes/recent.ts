import type { Ledger } from "../../memory/ledger.js";
import type { Recallable } from "../../memory/projection.js";
import { activeSessions } from "../../store/session-sources.js";
import type { Db, Store } from "../../store/store.js";
import { defuse, frame, frameBytes } from "../../text/frame.js";
import { unmergedBranches } from "../branches.js";
import { PROMPT_GIT_MS } from "../caveats.js";
import type { ContextRequest, ContextResult, Hit } from "../types.js";
import { type AskedTime, askedTime } from "./asked-time.js";
import { cardText, citationOfEpisode, episodeHit } from "./card.js";
import type { Episode } from "./episode.js";
import { episodesOfSession } from "./read.js";
import { sharedBy, subjectOf } from "./subject.js";

/** These bound what one prompt reads, however much was done in the time that it asks about. */
const MAX_SOURCES = 10_000;
const MAX_SESSIONS = 30;
/** How many episodes "recently" means. */
const FEW = 4;
const MAX_BYTES = 3000;
const CARD_BYTES = { least: 300, most: 800 };

const byEnd = (a: Episode, b: Episode): number => b.ended_at.localeCompare(a.ended_at);

function isAbout({ request, outcome, files }: Episode, subject: ReadonlySet<number>): boolean {
  if (subject.size === 0) return true;
  const terms = [request?.content ?? "", outcome?.content ?? "", files.join(" ")].flatMap((text) => [
    ...subjectOf(text),
  ]);
  return sharedBy(subject, new Set(terms)) >= subject.size / 2;
}

/** Newest first. */
async function episodesAt(
  db: Db,
  scopeKey: number,
  asked: AskedTime,
  { session, sessions }: ContextRequest,
  now: Date,
): Promise<Episode[]> {
  const [from, to] = [asked.period?.from.toISOString(), asked.period?.to.toISOString()];
  const isWork = (episode: Episode): boolean =>
    (!from || !to || episode.sources.some(({ occurred_at }) => occurred_at >= from && occurred_at < to)) &&
    // An earlier answer to such a question only repeats other episodes.
    (episode.files.length > 0 || (!!episode.outcome && !askedTime(episode.request?.content ?? "", now))) &&
    isAbout(episode, asked.subject);
  const isInContext = ({ session_id, ended_at }: Episode): boolean =>
    session_id === session?.id && ended_at >= (session.since ?? "");

  const wanted = asked.period ? Number.POSITIVE_INFINITY : asked.latest === "few" ? FEW : 1;
  const found: Episode[] = [];
  for (const id of await activeSessions(db, scopeKey, { from, to, among: MAX_SOURCES, limit: MAX_SESSIONS })) {
    if (asked.latest === "session" && id === session?.id) continue;
    if (sessions && !sessions.has(id)) continue;
    found.push(...(await episodesOfSession(db, scopeKey, id)).filter(isWork));
    if (found.length >= wanted) break;
  }
  // When the last thing was done in this very session, the one before it would be a wrong answer.
  return found
    .sort(byEnd)
    .slice(0, asked.latest === "session" ? undefined : wanted)
    .filter((episode) => !isInContext(episode));
}

function packEpisodes(
  store: Store,
  episodes: readonly Episode[],
  heading: string,
  budget: number,
  unmerged: (episode: Episode) => string | undefined,
): { content: string; items: Hit[] } {
  const rest = (count: number): string => `And ${count} more. The tool cortex_session lists them.`;
  const room = budget - frameBytes(heading) - rest(episodes.length).length;
  const count = Math.max(1, Math.min(episodes.length, Math.floor(room / CARD_BYTES.least)));
  const each = Math.min(CARD_BYTES.most, Math.floor(room / count));
  // Where not all fit, work on files goes before talk.
  const chosen = episodes
    .toSorted((a, b) => Number(b.files.length > 0) - Number(a.files.length > 0))
    .slice(0, count)
    .sort(byEnd);
  const lines: string[] = [];
  const items: Hit[] = [];
  for (const episode of chosen) {
    const citation = citationOfEpisode(store, episode, unmerged(episode));
    const text = defuse(cardText(episode, { maxBytes: each - citation.length - 2 }));
    if (text === "" || Buffer.byteLength([...lines, citation, text, ""].join(" ")) > room) continue;
    lines.push(`${citation} ${text}`);
    items.push(episodeHit(store, episode, text, 1));
  }
  if (items.length < episodes.length) lines.push(rest(episodes.length - items.length));
  return { content: items.length > 0 ? frame(lines.join("\n"), heading) : "", items };
}

/**
 * The context for a question such as "what did we do yesterday?": the episodes of that time, within `budget` bytes.
 * `undefined` for any other prompt, and when there are no such episodes.
 */
export async function recentWork(
  ledger: Ledger,
  request: ContextRequest,
  budget: number,
  now = new Date(),
): Promise<ContextResult | undefined> {
  const asked = askedTime(request.query, now);
  if (!asked) return undefined;
  const episodes = await ledger.read(request.scope_id, async (db, scope) =>
    scope ? episodesAt(db, scope.id, asked, request, now) : [],
  );
  const heading = asked.period ? "Work done at that time, newest first" : "The latest recorded work";
  const firsts = new Map(episodes.map((episode) => [episode, { kind: "source", row: episode.first } as const]));
  const branches = await unmergedBranches(ledger.store, [...firsts.values()], request.directory, PROMPT_GIT_MS);
  const unmerged = (episode: Episode): string | undefined => branches.get(firsts.get(episode) as Recallable);
  const { content, items } = packEpisodes(ledger.store, episodes, heading, Math.min(budget, MAX_BYTES), unmerged);
  if (content === "") return undefined;
  return {
    status: "ready",
    content,
    content_bytes: Buffer.byteLength(content),
    items,
    scope: { known: true, similar: [] },
  };
}
