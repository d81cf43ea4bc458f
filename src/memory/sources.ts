import { randomUUID } from "node:crypto";
import { z } from "zod";
import { commitIdSchema } from "../model/action.js";
import { MAX_SOURCE_BYTES } from "../model/fields.js";
import { type AppendResult, type NewSource, newSourceSchema, type Source, type SourceState } from "../model/source.js";
import type { GitPosition } from "../scope/git.js";
import { sha256 } from "../scope/id.js";
import { changed } from "../store/changes.js";
import {
  appendSourceRows,
  cursorPosition,
  latestSources,
  type NewSourceRow,
  type SourcePage,
  type SourceRow,
  setCursorPosition,
  sourceById,
  sourceNames,
  sourcesAfter,
  sourcesBySourceId,
} from "../store/sources.js";
import { publicId, type Store } from "../store/store.js";
import { CortexError } from "../system/errors.js";
import { validate } from "../system/validate.js";
import { clipBytes, clipMiddle } from "../text/clip.js";
import { redact } from "../text/redact.js";
import { actionOf, actionSources, type CallActions } from "./actions.js";
import { authorOf, writtenBy } from "./authors.js";
import { withEchoesHidden } from "./hiding.js";
import { locate, refuseHidden, type Target } from "./ids.js";
import type { Ledger, ScopeWrite } from "./ledger.js";

const batchSchema = z.object({ sources: z.array(newSourceSchema) });

/** What a source says, without the columns that place it in this database. */
export function stateOfSource(row: SourceRow): SourceState {
  const { source_id, session_id, author, occurred_at, content, branch, commit_id } = row;
  const action = actionOf(row);
  const known = { ...(branch && { branch }), ...(commit_id && { commit_id }), ...(action && { action }) };
  return { source_id, session_id, author, occurred_at, content, ...known };
}

export function toSource(store: Store, row: SourceRow): Source {
  return { id: publicId(store, row), uuid: row.uuid, position: row.position, ...stateOfSource(row), ...writtenBy(row) };
}

/** Stores rows that are already checked and redacted, and not yet in the scope. */
export async function storeSources(write: ScopeWrite, rows: readonly NewSourceRow[]): Promise<SourceRow[]> {
  const author = authorOf(write);
  const authored = author ? rows.map((row) => ({ ...author, ...row })) : rows;
  const stored = await appendSourceRows(write.db, write.scope.id, await withEchoesHidden(write, authored));
  if (stored.length === 0) return stored;
  await write.log(changed("source", "put", stored));
  const items = stored.filter((row) => !row.hidden_at).map((row) => ({ kind: "source", row }) as const);
  await write.projection.add(write.db, write.scope.id, items);
  return stored;
}

/** Appends sources whose content is already redacted. */
export async function appendRedacted(write: ScopeWrite, sources: readonly NewSource[]): Promise<AppendResult> {
  const ids = sources.map((source) => source.source_id);
  const present = await sourcesBySourceId(write.db, write.scope.id, ids);
  const contents = new Map(present.map((row) => [row.source_id, row.content]));
  const rows: NewSourceRow[] = [];
  for (const { source_id, content, session_id = null, author = null, occurred_at, branch, commit_id } of sources) {
    const earlier = contents.get(source_id);
    // An earlier release may have stored the same text with less of it masked.
    if (earlier === content || (earlier !== undefined && redact(earlier) === content)) continue;
    if (earlier !== undefined) {
      const message = `source "${source_id}" already exists with other content; nothing in this batch was stored`;
      throw new CortexError("conflict", message, { source_id });
    }
    contents.set(source_id, content);
    const when = { occurred_at: occurred_at ?? write.now, branch, commit_id };
    rows.push({ uuid: randomUUID(), source_id, content, session_id, author, ...when });
  }
  await storeSources(write, rows);
  return { added: rows.length, existing: sources.length - rows.length };
}

/** Appends to the scope's log, in order, all or nothing. The same id with the same content again is a no-op. */
export async function appendSources(
  ledger: Ledger,
  scopeId: string,
  input: readonly NewSource[],
): Promise<AppendResult> {
  const sources = validate(batchSchema, { sources: input }).sources.map((source) => ({
    ...source,
    content: redact(source.content),
    author: source.author && redact(source.author),
    branch: source.branch && redact(source.branch),
  }));
  if (sources.length > 0) return ledger.write(scopeId, (write) => appendRedacted(write, sources));
  // An empty batch must not make the scope known.
  await ledger.store.read((db) => ledger.find(db, scopeId, "write"));
  return { added: 0, existing: 0 };
}

/** One side of a conversation. */
export interface Turn {
  session_id: string;
  author: "user" | "assistant";
  text: string;
  occurred_at?: string;
}

/**
 * A turn as a source: redacted, then cut to the limit in its middle. The id follows from the turn itself,
 * so a plugin and a later import of the same conversation store it once.
 */
export function turnSource({ session_id, author, text, occurred_at }: Turn): NewSource {
  const content = clipMiddle(redact(text).trim(), MAX_SOURCE_BYTES);
  const source_id = `${author}:${sha256(`${session_id}\n${content}`).slice(0, 24)}`;
  return { source_id, content, session_id, author, occurred_at };
}

/** A source's columns for what was checked out. A host may have recorded anything, and `HEAD` for no branch. */
export function gitColumns({ branch, commit }: GitPosition): Pick<NewSource, "branch" | "commit_id"> {
  return {
    branch: branch && branch !== "HEAD" ? clipBytes(redact(branch).trim(), 256) || undefined : undefined,
    commit_id: commit ? commitIdSchema.safeParse(commit).data : undefined,
  };
}

/** Stores a call's actions, unless an import or an earlier report of the same call has. */
export async function appendActions(
  ledger: Ledger,
  scopeId: string,
  { session_id, occurred_at, ...position }: { session_id: string; occurred_at: string } & GitPosition,
  made: CallActions,
): Promise<void> {
  const sources = actionSources(session_id, made);
  if (sources.length === 0) return;
  await ledger.write(scopeId, async (write) => {
    const present = await sourceNames(
      write.db,
      write.scope.id,
      "source_id",
      sources.map(({ source_id }) => source_id),
    );
    if (present.length > 0) return;
    await storeSources(
      write,
      sources.map((source) => ({ ...source, uuid: randomUUID(), occurred_at, ...gitColumns(position) })),
    );
  });
}

export function getSource(ledger: Ledger, target: Target): Promise<Source> {
  return ledger.store.read(async (db) => {
    const { row } = await locate(ledger, db, "source", target, sourceById);
    refuseHidden("source", target, row);
    return toSource(ledger.store, row);
  });
}

/** Newest first. */
export function listSources(ledger: Ledger, scopeId: string, page: SourcePage): Promise<Source[]> {
  return ledger.read(scopeId, async (db, scope) =>
    scope ? (await latestSources(db, scope.id, page)).map((row) => toSource(ledger.store, row)) : [],
  );
}

/** The sources of conversation that the named cursor has not passed yet, oldest first, and where it stands. */
export function readCursor(
  ledger: Ledger,
  scopeId: string,
  name: string,
  limit: number,
): Promise<{ position: number; sources: Source[] }> {
  return ledger.read(scopeId, async (db, scope) => {
    if (!scope) return { position: 0, sources: [] };
    const position = await cursorPosition(db, scope.id, name);
    const rows = await sourcesAfter(db, scope.id, position, limit, { actions: false });
    return { position, sources: rows.map((row) => toSource(ledger.store, row)) };
  });
}

/** Moves a cursor in the transaction that stores what was made of those sources. Fails if another reader was first. */
export async function advanceCursor(write: ScopeWrite, name: string, from: number, to: number): Promise<void> {
  const position = await cursorPosition(write.db, write.scope.id, name);
  if (position !== from) throw new CortexError("conflict", `cursor "${name}" has moved to ${position}`, { position });
  if (to < from || to > write.scope.last_position) {
    throw new CortexError("validation", `cursor "${name}" cannot move from ${from} to ${to}`);
  }
  await setCursorPosition(write.db, write.scope.id, name, to);
}
