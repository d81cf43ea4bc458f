import { randomUUID } from "node:crypto";
import type { z } from "zod";
import { label } from "../model/fields.js";
import {
  MAX_PROMPT_BYTES,
  newPromptSchema,
  newSessionSchema,
  type Prompt,
  type SessionRecord,
} from "../model/session.js";
import type { GitPosition } from "../scope/git.js";
import {
  endSessionRow,
  insertPrompt,
  insertSession,
  type SessionRow,
  scopesWithSessions,
  sessionsById,
  sessionsIn,
  updateSession,
} from "../store/sessions.js";
import { type SourceRow, sourcesBySourceId } from "../store/sources.js";
import { type Db, publicId } from "../store/store.js";
import { CortexError } from "../system/errors.js";
import { validate } from "../system/validate.js";
import { clipMiddle } from "../text/clip.js";
import { redact } from "../text/redact.js";
import { requireAccess } from "./access.js";
import type { Ledger } from "./ledger.js";
import { appendRedacted, gitColumns, turnSource } from "./sources.js";

// Sessions are this database's own bookkeeping: they are not synced, so they stay out of the change log.

export function toSession(row: SessionRow): SessionRecord {
  return {
    id: row.session_id,
    scope_id: row.scope_id,
    directory: row.directory,
    ...(row.host && { host: row.host }),
    started_at: row.started_at,
    ...(row.ended_at && { ended_at: row.ended_at }),
    ...(row.summary && { summary: row.summary }),
  };
}

async function visibleSession(ledger: Ledger, db: Db, id: string): Promise<SessionRow | undefined> {
  const rows = label().safeParse(id).success ? await sessionsById(db, id) : [];
  return rows.find((row) => ledger.access(row.scope_id, "read"));
}

async function findSession(ledger: Ledger, db: Db, id: string): Promise<SessionRow> {
  const row = await visibleSession(ledger, db, id);
  if (!row) throw new CortexError("not_found", "session not found");
  return row;
}

async function addSession(
  ledger: Ledger,
  db: Db,
  scopeId: string,
  input: z.input<typeof newSessionSchema>,
): Promise<SessionRow | undefined> {
  const { id, directory, host, started_at, summary } = validate(newSessionSchema, input);
  const scope_id = (await ledger.find(db, scopeId, "write"))?.scope_id ?? scopeId;
  if (await visibleSession(ledger, db, id)) return undefined;
  return insertSession(db, {
    uuid: randomUUID(),
    session_id: id,
    scope_id,
    directory,
    host,
    started_at: started_at ?? new Date().toISOString(),
    summary: summary ? redact(summary) : null,
  });
}

export function createSession(
  ledger: Ledger,
  scopeId: string,
  input: z.input<typeof newSessionSchema>,
): Promise<SessionRecord> {
  return ledger.store.write(async (db) => {
    const row = await addSession(ledger, db, scopeId, input);
    if (!row) throw new CortexError("conflict", "a session with this id already exists");
    return { ...toSession(row), scope_id: scopeId };
  });
}

/** Creates the session, or marks a resumed one as open again. */
export function openSession(ledger: Ledger, scopeId: string, input: z.input<typeof newSessionSchema>): Promise<void> {
  return ledger.store.write(async (db) => {
    if (await addSession(ledger, db, scopeId, input)) return;
    await updateSession(db, (await findSession(ledger, db, input.id)).id, { ended_at: null });
  });
}

/** Names the host of a session that was opened without one. */
export async function noteHost(ledger: Ledger, id: string, host: string): Promise<void> {
  const row = await ledger.store.read((db) => visibleSession(ledger, db, id));
  if (row?.host === null) await ledger.store.write((db) => updateSession(db, row.id, { host }));
}

export function getSession(ledger: Ledger, id: string): Promise<SessionRecord> {
  return ledger.store.read(async (db) => toSession(await findSession(ledger, db, id)));
}

/** Newest first, from one scope or from all that the caller may read. */
export function listSessions(ledger: Ledger, scopeId: string | undefined, limit = 1000): Promise<SessionRecord[]> {
  return ledger.store.read(async (db) => {
    const scopeIds =
      scopeId === undefined
        ? (await scopesWithSessions(db)).filter((id) => ledger.access(id, "read"))
        : [(await ledger.find(db, scopeId))?.scope_id ?? scopeId];
    return (await sessionsIn(db, scopeIds, limit)).map(toSession);
  });
}

/** An ended session still takes writes, because some clients end it after every turn. */
export function endSession(ledger: Ledger, id: string, summary?: string): Promise<void> {
  return ledger.store.write(async (db) => {
    const row = await findSession(ledger, db, id);
    requireAccess(ledger.access, row.scope_id, "write");
    const fields = { ended_at: new Date().toISOString(), summary: summary ? redact(summary) : row.summary };
    if (!(await endSessionRow(db, row.id, fields))) throw new CortexError("conflict", "the session has already ended");
  });
}

/** Stores a prompt of a known session, and makes it searchable as a source. */
export async function addPrompt(
  ledger: Ledger,
  scopeId: string,
  input: z.input<typeof newPromptSchema>,
  position: GitPosition = {},
): Promise<Prompt> {
  const { session_id, content, created_at } = validate(newPromptSchema, input);
  return ledger.write(scopeId, async (write) => {
    await findSession(ledger, write.db, session_id);
    const fields = {
      session_id,
      content: clipMiddle(redact(content), MAX_PROMPT_BYTES),
      created_at: created_at ?? write.now,
    };
    const source = turnSource({ session_id, author: "user", text: content, occurred_at: fields.created_at });
    await appendRedacted(write, [{ ...source, ...gitColumns(position) }]);
    const [stored] = (await sourcesBySourceId(write.db, write.scope.id, [source.source_id])) as [SourceRow];
    const row = await insertPrompt(write.db, { ...fields, uuid: randomUUID(), source_row: stored.id });
    return { id: publicId(write.store, row), scope_id: scopeId, ...fields };
  });
}
