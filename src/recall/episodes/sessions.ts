// Reading on from a citation: a scope's sessions, and one of them a page at a time.
import { writtenBy } from "../../memory/authors.js";
import { locate, parseHandle } from "../../memory/ids.js";
import type { Ledger } from "../../memory/ledger.js";
import { toSource } from "../../memory/sources.js";
import { readAcrossVisits, visitorsOf } from "../../memory/visits.js";
import type { EpisodeView, SessionHistory, SessionPage } from "../../model/episode.js";
import { label } from "../../model/fields.js";
import type { ScopeRow } from "../../store/scopes.js";
import { activeSessions, sessionsStartingWith, sourcesOfSession } from "../../store/session-sources.js";
import { sessionsById } from "../../store/sessions.js";
import { type SourceRow, sourceById } from "../../store/sources.js";
import { type Db, publicId, type Store } from "../../store/store.js";
import { CortexError } from "../../system/errors.js";
import { requestLine } from "./card.js";
import { type Episode, episodesOf } from "./episode.js";
import { gistOf } from "./replies.js";

/** A page is full at this many bytes of text, where no source counts for more than `SHOWN_BYTES`. */
const PAGE_BYTES = 12_000;
export const SHOWN_BYTES = 4000;
const PAGE_SOURCES = 100;
/** How many sources are shown before a cited one. */
const LEAD_IN = 3;

const SOURCE_HANDLE = /^\[?s(?:\d{1,15}|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})\]?$/i;

export function viewOf(store: Store, episode: Episode): EpisodeView {
  const { first, outcome, session_id, started_at, ended_at, files, checks, errors, branch, commits } = episode;
  return {
    id: publicId(store, first),
    session_id,
    started_at,
    ended_at,
    request: requestLine(episode, 300),
    outcome: outcome ? gistOf(outcome.content, 600) : "",
    ...(outcome && { outcome_id: publicId(store, outcome) }),
    files,
    checks,
    errors,
    ...(branch && { branch }),
    commits,
  };
}

/** `rows` are all of one session, and at least one. */
async function historyOf(store: Store, db: Db, scope: ScopeRow, rows: readonly SourceRow[]): Promise<SessionHistory> {
  const [first, last] = [rows[0], rows.at(-1)] as [SourceRow, SourceRow];
  const session_id = first.session_id ?? "";
  const host = (await sessionsById(db, session_id)).find(({ scope_id }) => scope_id === scope.scope_id)?.host;
  return {
    session_id,
    ...(host && { host }),
    ...writtenBy(rows.find((row) => row.written_by) ?? first),
    started_at: first.occurred_at,
    ended_at: last.occurred_at,
    source_count: rows.length,
    episodes: episodesOf(rows).map((episode) => viewOf(store, episode)),
  };
}

function historiesIn(
  ledger: Ledger,
  scopeId: string,
  named: (db: Db, scopeKey: number) => Promise<string[]> | string[],
): Promise<SessionHistory[]> {
  return ledger.read(scopeId, async (db, scope) => {
    if (!scope) return [];
    const sessions: SessionHistory[] = [];
    for (const id of await named(db, scope.id)) {
      const rows = await sourcesOfSession(db, scope.id, id);
      if (rows.length > 0) sessions.push(await historyOf(ledger.store, db, scope, rows));
    }
    return sessions;
  });
}

export async function firstRequest(ledger: Ledger, scopeId: string, sessionId: string): Promise<string | undefined> {
  const [session] = await historiesIn(ledger, scopeId, () => [sessionId]);
  return session?.episodes.find(({ request }) => request)?.request;
}

/** The sessions that left any source, also those that visited from a plain folder, the most recently active first. */
export async function listHistory(
  ledger: Ledger,
  scopeId: string,
  { limit, offset = 0 }: { limit: number; offset?: number },
): Promise<SessionHistory[]> {
  const visitors = await visitorsOf(ledger, scopeId);
  if (visitors.length === 0)
    return historiesIn(ledger, scopeId, (db, key) => activeSessions(db, key, { limit, offset }));
  const end = offset + limit;
  const lists = await Promise.all([
    historiesIn(ledger, scopeId, (db, key) => activeSessions(db, key, { limit: end })),
    ...visitors.map(({ scope_id, sessions }) => historiesIn(ledger, scope_id, () => [...sessions])),
  ]);
  return lists
    .flat()
    .sort((a, b) => b.ended_at.localeCompare(a.ended_at))
    .slice(offset, end);
}

async function sessionNamed(
  ledger: Ledger,
  db: Db,
  scope: ScopeRow,
  name: string,
): Promise<{ rows: SourceRow[]; cited?: SourceRow }> {
  const rows = await sourcesOfSession(db, scope.id, name);
  if (rows.length > 0) return { rows };
  if (SOURCE_HANDLE.test(name)) {
    const target = { id: parseHandle(name).id, scope_id: scope.scope_id };
    const { row: cited } = await locate(ledger, db, "source", target, sourceById);
    return {
      rows: cited.session_id === null ? [cited] : await sourcesOfSession(db, scope.id, cited.session_id),
      cited,
    };
  }
  const [only, ...others] = await sessionsStartingWith(db, scope.id, name, 4);
  if (others.length > 0) {
    throw new CortexError(
      "invalid_id",
      `"${name}" starts several sessions' ids, such as ${[only, ...others].join(", ")}`,
    );
  }
  return { rows: only === undefined ? [] : await sourcesOfSession(db, scope.id, only) };
}

/** How many of `rows` fit on a page, from the first on. It is never none, unless there are none. */
function fitting(rows: readonly SourceRow[], limit: number): number {
  let bytes = 0;
  const full = rows.slice(0, limit).findIndex(({ content }) => {
    bytes += Math.min(Buffer.byteLength(content), SHOWN_BYTES);
    return bytes > PAGE_BYTES;
  });
  return full < 0 ? Math.min(limit, rows.length) : full;
}

/** A cited prompt opens its page. Any other source comes after as much of what led to it as leaves room for it and the next. */
function offsetFor(rows: readonly SourceRow[], cited: SourceRow, limit: number): number {
  const index = rows.findIndex(({ id }) => id === cited.id);
  let offset = Math.max(0, index - (cited.author === "user" ? 0 : LEAD_IN));
  const needed = Math.min(index + 2, rows.length);
  while (offset < index && offset + fitting(rows.slice(offset), limit) < needed) offset++;
  return offset;
}

/** `id` is a session's id, a prefix that only one has, or a source such as `s12`, around which the page then lies. */
export function readSession(
  ledger: Ledger,
  scopeId: string,
  { id, offset: asked, limit = PAGE_SOURCES, whole }: { id: string; offset?: number; limit?: number; whole?: boolean },
): Promise<SessionPage> {
  const name = id.trim();
  if (!label().safeParse(name).success)
    throw new CortexError("invalid_id", "name a session by its id, or by a source such as s12");
  if (limit < 1) throw new CortexError("validation", "the limit must be at least 1");
  const pageIn = (within: string): Promise<SessionPage> =>
    ledger.read(within, async (db, scope) => {
      const { rows, cited } = scope ? await sessionNamed(ledger, db, scope, name) : { rows: [] };
      if (!scope || rows.length === 0) throw new CortexError("not_found", `session ${name} not found in this scope`);
      const offset = whole ? 0 : (asked ?? (cited ? offsetFor(rows, cited, limit) : 0));
      if (offset >= rows.length)
        throw new CortexError("validation", `the session's last source is at offset ${rows.length - 1}`);
      const end = whole ? rows.length : offset + fitting(rows.slice(offset), limit);
      return {
        ...(await historyOf(ledger.store, db, scope, rows)),
        sources: rows.slice(offset, end).map((row) => toSource(ledger.store, row)),
        ...(cited && { cited: publicId(ledger.store, cited) }),
        offset,
        ...(offset > 0 && { previous_offset: offset - fitting(rows.slice(0, offset).reverse(), limit) }),
        ...(end < rows.length && { next_offset: end }),
      };
    });
  return readAcrossVisits(ledger, scopeId, pageIn);
}
