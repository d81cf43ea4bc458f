import { sourcesOfSession } from "../../store/session-sources.js";
import type { SourceRow } from "../../store/sources.js";
import type { Db } from "../../store/store.js";
import { type Episode, episodeAt, episodesOf } from "./episode.js";
import { type Turn, turnsOf } from "./turns.js";

/** Oldest first. */
export async function episodesOfSession(db: Db, scopeKey: number, sessionId: string): Promise<Episode[]> {
  return episodesOf(await sourcesOfSession(db, scopeKey, sessionId));
}

/**
 * The episode of each of these sources of one scope, by the source's row id. Sources of one episode get the same
 * object, and a source without a session gets none. Each session is read once.
 */
export async function episodesHolding(db: Db, rows: readonly SourceRow[]): Promise<Map<number, Episode>> {
  const sessions = new Map<string, Turn[]>();
  const known = new Map<number, Episode>();
  for (const { id, scope_key, session_id } of rows) {
    if (session_id === null || known.has(id)) continue;
    const turns = sessions.get(session_id) ?? turnsOf(await sourcesOfSession(db, scope_key, session_id));
    sessions.set(session_id, turns);
    const index = turns.findIndex(({ sources }) => sources.some((row) => row.id === id));
    if (index < 0) continue;
    const episode = episodeAt(turns, index);
    for (const row of episode.sources) known.set(row.id, episode);
  }
  return new Map(rows.flatMap(({ id }) => (known.has(id) ? [[id, known.get(id) as Episode]] : [])));
}
