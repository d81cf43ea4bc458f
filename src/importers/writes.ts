// The writes that transcripts and other tools' memories have in common.
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { ScopeWrite } from "../memory/ledger.js";
import { storeSources, type Turn, turnSource } from "../memory/sources.js";
import { MAX_SOURCE_BYTES } from "../model/fields.js";
import { presentSourceIds, updateSession } from "../store/imports.js";
import { lastPurges } from "../store/purge-marks.js";
import { findScope } from "../store/scopes.js";
import { insertSession, type SessionRow, sessionsById } from "../store/sessions.js";
import type { SourceRow } from "../store/sources.js";
import type { Db } from "../store/store.js";
import { clipBytes } from "../text/clip.js";
import { stripInjected } from "../text/frame.js";
import { isWhollyHidden, redact } from "../text/redact.js";
import type { ImportJob } from "./importer.js";

/** A transaction holds at most about this much, so that it keeps the database for tens of milliseconds. */
export const BATCH = { rows: 200, characters: 128 * 1024 };
/** Longer than the interval at which another process retries a busy database. */
const PAUSE_MS = 12;
const MAX_BUSY_MS = 60;
let busyMs = 0;

/** Runs a write, and after enough of them leaves the database free for a prompt that is waiting for it. */
export async function paced<T>(write: () => Promise<T>): Promise<T> {
  const start = performance.now();
  const result = await write();
  busyMs += performance.now() - start;
  if (busyMs > MAX_BUSY_MS) {
    busyMs = 0;
    await sleep(PAUSE_MS);
  }
  return result;
}

export interface Said extends Required<Omit<Turn, "text">> {
  source_id: string;
  content: string;
}

/**
 * A turn as sources. The first is the one that a plugin captures, from the first `capturedLength` characters if it
 * sends no more than that. Text past the limit of a source follows in further ones.
 */
export function sourcesOf({ text, ...turn }: Required<Turn>, capturedLength?: number): Said[] {
  const said = (piece: string): Said => {
    const { source_id, content } = turnSource({ ...turn, text: piece });
    return { ...turn, source_id, content };
  };
  const first = said(stripInjected(text.slice(0, capturedLength)));
  const sources = [first];
  if (Buffer.byteLength(text) > MAX_SOURCE_BYTES / 2) {
    // Redacted as a whole, so that no cut separates a secret from what gives it away.
    for (let rest = redact(stripInjected(text)).trim().slice(first.content.length); rest !== ""; ) {
      const piece = clipBytes(rest.slice(0, MAX_SOURCE_BYTES), MAX_SOURCE_BYTES);
      sources.push(said(piece));
      rest = rest.slice(piece.length);
    }
  }
  return sources.filter(({ content }) => !isWhollyHidden(content));
}

/** Tells what a session had said by the time of a purge that touched it. */
export async function purgeTest(
  job: ImportJob,
  db: Db,
  scopeId: string,
  sessionIds: readonly string[],
): Promise<(sessionId: string, time: string) => boolean> {
  if (job.includePurged) return () => false;
  const purgedAt = await lastPurges(db, (await findScope(db, scopeId))?.id, sessionIds);
  return (sessionId, time) => purgedAt(sessionId) > 0 && Date.parse(time) <= purgedAt(sessionId);
}

async function unstored(
  job: ImportJob,
  db: Db,
  scopeKey: number | undefined,
  sources: readonly Said[],
): Promise<Said[]> {
  const ids = sources.map((source) => source.source_id);
  const present = scopeKey === undefined ? new Set<string>() : await presentSourceIds(db, scopeKey, ids);
  const fresh = sources.filter(({ source_id }) => !present.has(source_id) && present.add(source_id));
  job.report.skipped += sources.length - fresh.length;
  return fresh;
}

/** Stores the sources that the scope lacks and the user has not purged. With none, it takes no lock. */
export async function addSources(
  job: ImportJob,
  scopeId: string,
  sources: readonly Said[],
  alongside?: (write: ScopeWrite, stored: SourceRow[]) => Promise<unknown>,
): Promise<number> {
  const { ledger, report } = job;
  const wanted = await ledger.store.read(async (db) => {
    const fresh = await unstored(job, db, (await ledger.find(db, scopeId, "write"))?.id, sources);
    const sessions = fresh.map((source) => source.session_id);
    const isPurged = await purgeTest(job, db, scopeId, sessions);
    const kept = fresh.filter((source) => !isPurged(source.session_id, source.occurred_at));
    report.leftOutAsPurged(fresh.length - kept.length);
    return kept;
  });
  if (wanted.length === 0) return 0;
  const store = async (write: ScopeWrite): Promise<number> => {
    // A plugin or another import may have been faster.
    const fresh = await unstored(job, write.db, write.scope.id, wanted);
    const rows = fresh.map((source) => ({ ...source, uuid: randomUUID() }));
    const stored = await storeSources(write, rows);
    await alongside?.(write, stored);
    report.added(write.scope.scope_id, rows.length);
    return rows.length;
  };
  return paced(() => ledger.write(scopeId, store));
}

/** Records a session, or gives a known one the later end and the summary that it lacks. Returns whether it is new. */
export async function noteSession(
  { ledger }: ImportJob,
  db: Db,
  session: Omit<SessionRow, "id" | "uuid">,
): Promise<boolean> {
  const known = (await sessionsById(db, session.session_id)).find((row) => ledger.access(row.scope_id, "write"));
  if (!known) return (await insertSession(db, { ...session, uuid: randomUUID() })) !== undefined;
  const endsLater = known.ended_at && session.ended_at && session.ended_at > known.ended_at;
  const fields = { ended_at: endsLater ? session.ended_at : known.ended_at, summary: known.summary ?? session.summary };
  await updateSession(db, known.id, fields);
  return false;
}
