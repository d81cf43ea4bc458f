// Sources and sessions that come from another program's files. Importing the same file again adds nothing, and does
// not bring back what the user has purged.

import { randomUUID } from "node:crypto";
import {
  branchesOfScope,
  heldOfSession,
  lastScopeOfFolder,
  passiveCaptures,
  sessionFolders,
} from "../../store/imports.js";
import { lastPurges } from "../../store/purge-marks.js";
import { findScope } from "../../store/scopes.js";
import { insertPrompt, insertSession, type SessionRow, sessionsById, updateSession } from "../../store/sessions.js";
import { type NewSourceRow, type SourceRow, sourceNames } from "../../store/sources.js";
import type { Db } from "../../store/store.js";
import type { Ledger, ScopeWrite } from "../ledger.js";
import { purgedAmong, summaryDigest, turnKey, unwantedSources } from "../purged-texts.js";
import { storeSources } from "../sources.js";

export interface ImportTarget {
  ledger: Ledger;
  includePurged?: boolean;
}

export interface ImportedSource extends Omit<NewSourceRow, "uuid"> {
  session_id: string;
  /** For the middle of an over-long turn: the source that has its ends, whose purge holds for this one too. */
  ends?: ImportedSource;
}

export type ImportedSession = Omit<SessionRow, "id" | "uuid" | "scope_id" | "host"> & { host?: string | null };

/** Gives a function that says whether a purge touched the session at or after `time`. */
export async function purgeTest(
  { includePurged }: ImportTarget,
  db: Db,
  scopeId: string,
  items: readonly { session_id: string }[],
): Promise<(sessionId: string, time: string) => boolean> {
  if (includePurged) return () => false;
  const sessionIds = items.map((item) => item.session_id);
  const purgedAt = await lastPurges(db, (await findScope(db, scopeId))?.id, sessionIds);
  return (sessionId, time) => purgedAt(sessionId) > 0 && Date.parse(time) <= purgedAt(sessionId);
}

async function unstored(db: Db, scopeKey: number | undefined, sources: readonly ImportedSource[]) {
  const ids = sources.map((source) => source.source_id);
  const stored = scopeKey === undefined ? [] : await sourceNames(db, scopeKey, "source_id", ids);
  const present = new Set(stored.map((row) => row.source_id));
  return sources.filter(({ source_id }) => !present.has(source_id) && present.add(source_id));
}

/** The sources that the scope lacks and the user has not purged, and how many were purged. Takes no lock. */
export function wantedSources(
  target: ImportTarget,
  scopeId: string,
  sources: readonly ImportedSource[],
): Promise<{ wanted: ImportedSource[]; purged: number }> {
  return target.ledger.store.read(async (db) => {
    const fresh = await unstored(db, (await target.ledger.find(db, scopeId, "write"))?.id, sources);
    const all = fresh.flatMap((source) => [source, ...(source.ends ? [source.ends] : [])]);
    const isPurged = await purgeTest(target, db, scopeId, [
      ...all,
      ...all.map((each) => ({ session_id: turnKey(each) })),
    ]);
    const unwanted = target.includePurged ? new Set() : await unwantedSources(db, target.ledger.access, all);
    const isOut = (source: ImportedSource): boolean =>
      unwanted.has(source) || [source.session_id, turnKey(source)].some((key) => isPurged(key, source.occurred_at));
    const wanted = fresh.filter((source) => !isOut(source) && !(source.ends && isOut(source.ends)));
    return { wanted, purged: fresh.length - wanted.length };
  });
}

/** Checks again which are missing, because a plugin or another import may have stored some meanwhile. */
export async function storeWantedSources(
  write: ScopeWrite,
  wanted: readonly ImportedSource[],
  { asPrompts = false } = {},
): Promise<SourceRow[]> {
  const rows = (await unstored(write.db, write.scope.id, wanted)).map(({ ends: _ends, ...source }) => ({
    ...source,
    uuid: randomUUID(),
  }));
  const stored = await storeSources(write, rows);
  for (const { id: source_row, session_id, content, occurred_at: created_at } of asPrompts ? stored : []) {
    await insertPrompt(write.db, { uuid: randomUUID(), source_row, session_id: session_id ?? "", content, created_at });
  }
  return stored;
}

/** Records a session, or gives a known one the later end, and the summary and host that it lacks. Returns whether it is new. */
export async function noteSession(
  { db, access }: Pick<ScopeWrite, "db" | "access">,
  scope_id: string,
  session: ImportedSession,
): Promise<boolean> {
  const known = (await sessionsById(db, session.session_id)).find((row) => access(row.scope_id, "write"));
  if (!known) return (await insertSession(db, { ...session, scope_id, uuid: randomUUID() })) !== undefined;
  const endsLater = known.ended_at && session.ended_at && session.ended_at > known.ended_at;
  const fields = {
    ended_at: endsLater ? session.ended_at : known.ended_at,
    summary: known.summary ?? session.summary,
    host: known.host ?? session.host ?? null,
  };
  await updateSession(db, known.id, fields);
  return false;
}

/** The sessions that were not purged, each without its summary if that was. */
export async function wantedSessions<Session extends Pick<SessionRow, "session_id" | "started_at" | "summary">>(
  target: ImportTarget,
  db: Db,
  scopeId: string,
  sessions: readonly Session[],
): Promise<readonly Session[]> {
  if (target.includePurged) return sessions;
  const isPurged = await purgeTest(target, db, scopeId, sessions);
  const erased = await purgedAmong(db, target.ledger.access, sessions, ({ summary }) =>
    summary ? [summaryDigest(summary)] : [],
  );
  return sessions
    .filter((session) => !isPurged(session.session_id, session.started_at))
    .map((session) => (erased.has(session) ? { ...session, summary: null } : session));
}

/** Sessions alone do not create their scope. Says how many were new, and how many were left out as purged. */
export function noteSessions(
  target: ImportTarget,
  scopeId: string,
  sessions: readonly ImportedSession[],
): Promise<{ added: number; purged: number }> {
  const { ledger } = target;
  return ledger.store.write(async (db) => {
    const current = (await ledger.find(db, scopeId, "write"))?.scope_id ?? scopeId;
    const wanted = await wantedSessions(target, db, scopeId, sessions);
    const counts = { added: 0, purged: sessions.length - wanted.length };
    for (const session of wanted)
      if (await noteSession({ db, access: ledger.access }, current, session)) counts.added++;
    return counts;
  });
}

/** Which of these sources are stored already, in the scopes that hold a reply of the session. */
export const storedOfSession = (ledger: Ledger, sessionId: string, sourceIds: readonly string[]) =>
  ledger.store.read((db) => heldOfSession(db, sessionId, sourceIds));

/** The scopes that have these sessions, from their transcripts or from the hooks. */
export function scopesOfSessions(ledger: Ledger, sessionIds: Iterable<string>): Promise<string[]> {
  return ledger.store.read(async (db) => {
    const scopes = new Set<string>();
    for (const id of sessionIds) {
      for (const { scope_id } of [...(await sessionsById(db, id)), ...(await heldOfSession(db, id, []))])
        scopes.add(scope_id);
    }
    return [...scopes];
  });
}

/** The texts that a host's plugin kept of the session as passive memories. */
export const capturedOfSession = (ledger: Ledger, scopeId: string, sessionId: string): Promise<string[]> =>
  ledger.read(scopeId, async (db, scope) => (scope ? passiveCaptures(db, scope.id, sessionId) : []));

/** The scope that a folder had when Cortex last saw it. `folder` is its own `local:` id. */
export const formerScopeOfFolder = (ledger: Ledger, folder: string): Promise<string | undefined> =>
  ledger.store.read((db) => lastScopeOfFolder(db, folder));

export const foldersOfSessions = (ledger: Ledger): Promise<{ scope_id: string; directory: string }[]> =>
  ledger.store.read(sessionFolders);

/** The git branches on which the scope's sources came about. */
export const branchesIn = (ledger: Ledger, scopeId: string): Promise<string[]> =>
  ledger.read(scopeId, async (db, scope) => (scope ? branchesOfScope(db, scope.id) : []));
