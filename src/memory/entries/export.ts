// Reads all that a scope holds, for an export.
import { pipeline } from "node:stream/promises";
import type { Memory } from "../../model/memory.js";
import type { Prompt, SessionRecord } from "../../model/session.js";
import {
  aliasRowsOf,
  cursorsOf,
  logThrough,
  promptedSources,
  promptsOf,
  purgeMarksOf,
  sessionsOf,
  tombstonesIn,
} from "../../store/archive.js";
import { historiesIn } from "../../store/revisions.js";
import { idsOf, livingAmong, pagesIn, uuidsOf } from "../../store/rows.js";
import { knownScopes, type ScopeRow } from "../../store/scopes.js";
import { scopesWithSessions } from "../../store/sessions.js";
import { batches, type Db, publicId } from "../../store/store.js";
import { isRevised, type Kind } from "../kinds/kind.js";
import { MEMORIES } from "../kinds/memory.js";
import { KINDS } from "../kinds/registry.js";
import { SOURCES } from "../kinds/source.js";
import type { Ledger } from "../ledger.js";
import { toMemory } from "../memory.js";
import { toSession } from "../sessions.js";
import type { Entry } from "./schema.js";
import { entriesOf } from "./stream.js";

/** `row` is absent for a scope that has sessions and nothing else. */
interface ExportedScope {
  scope_id: string;
  row?: ScopeRow;
}

/** The named scope, or every one that the caller may read, in the order of their ids. */
export async function scopesToExport(ledger: Ledger, db: Db, scopeId?: string): Promise<ExportedScope[]> {
  if (scopeId !== undefined) {
    const row = await ledger.find(db, scopeId);
    return [{ scope_id: row?.scope_id ?? scopeId, row }];
  }
  const known = new Map((await knownScopes(db)).map((row) => [row.scope_id, row]));
  const ids = [...new Set([...known.keys(), ...(await scopesWithSessions(db))])];
  return ids
    .sort()
    .flatMap((scope_id) => (ledger.access(scope_id, "read") ? { scope_id, row: known.get(scope_id) } : []));
}

/** A line as it is written. */
export type Written = Record<string, unknown>;

async function* entryLines(db: Db, kind: Kind, { id, scope_id }: ScopeRow): AsyncGenerator<Written> {
  // Hiding stands beside the entry and not in it, because sync sends the entry too.
  const linesOf = (entries: Entry[], rows: { uuid: string; hidden_at?: string | null }[]): Written[] => {
    const hidden = new Map(rows.map(({ uuid, hidden_at }) => [uuid, hidden_at ? { hidden_at } : {}]));
    return entries.map(({ type, ...entry }) => ({ type, scope_id, ...entry, ...hidden.get(entry.uuid) }));
  };
  if (isRevised(kind)) {
    for await (const { heads, revisions } of historiesIn(db, kind, id)) {
      yield* linesOf(await entriesOf(db, kind, heads, revisions), heads);
    }
    return;
  }
  for await (const rows of pagesIn(db, kind, id)) {
    const all = kind === SOURCES ? await promptsOf(db, idsOf(rows)) : [];
    for (const [index, line] of linesOf(await entriesOf(db, kind, rows), rows).entries()) {
      const own = all.filter(({ source_row }) => source_row === rows[index]?.id);
      const prompts = own.map(({ id: _id, source_row: _row, ...prompt }) => prompt);
      yield { ...line, ...(prompts.length > 0 && { prompts }) };
    }
  }
}

/** What keeps work from being done twice, and what was purged from coming back. */
async function* bookkeepingLines(db: Db, { id, scope_id }: ScopeRow): AsyncGenerator<Written> {
  for (const { name, position } of await cursorsOf(db, id)) {
    const passed = await logThrough(db, id, position);
    if (passed) yield { type: "cursor", scope_id, name, ...passed };
  }
  for (const page of batches(await tombstonesIn(db, id))) {
    const living = await livingAmong(db, uuidsOf(page));
    for (const tombstone of page) if (!living.has(tombstone.uuid)) yield { type: "tombstone", scope_id, ...tombstone };
  }
  for (const mark of await purgeMarksOf(db, id)) yield { type: "purge_mark", scope_id, ...mark };
}

/** Everything of one scope, with its history. */
export async function* scopeLines(db: Db, { scope_id, row }: ExportedScope): AsyncGenerator<Written> {
  if (row) yield { type: "scope", scope_id, created_at: row.created_at, aliases: await aliasRowsOf(db, row.id) };
  for (const { uuid, session_id, directory, host, started_at, ended_at, summary } of await sessionsOf(db, scope_id)) {
    yield { type: "session", scope_id, uuid, session_id, directory, host, started_at, ended_at, summary };
  }
  if (!row) return;
  for (const kind of KINDS) yield* entryLines(db, kind, row);
  yield* bookkeepingLines(db, row);
}

type ExportFormat = (ledger: Ledger, db: Db, scopeId?: string) => AsyncIterable<string>;

/** Writes an export from one snapshot, which a slow destination keeps open. `shown` changes each text on its way. */
export function writeExport(
  ledger: Ledger,
  format: ExportFormat,
  scopeId: string | undefined,
  destination: NodeJS.WritableStream,
  shown = (text: string): string => text,
): Promise<void> {
  return ledger.store.read(async (db) => {
    let failure: unknown;
    await pipeline(async function* () {
      try {
        for await (const text of format(ledger, db, scopeId)) yield shown(text);
      } catch (error) {
        // Thrown here, it would become an error of the destination, which on standard output ends the process.
        failure = error;
      }
    }, destination);
    if (failure) throw failure;
  });
}

/** Shows `visit` the sessions, memories and prompts of `scopesToExport`, from one snapshot. None is retired or hidden. */
export function visitCurrentRows(
  ledger: Ledger,
  scopeId: string | undefined,
  visit: { session(row: SessionRecord): void; memory(row: Memory): void; prompt(row: Prompt): void },
): Promise<void> {
  const { store } = ledger;
  return store.read(async (db) => {
    for (const { scope_id, row: scope } of await scopesToExport(ledger, db, scopeId)) {
      for (const row of await sessionsOf(db, scope_id)) visit.session(toSession(row));
      if (!scope) continue;
      for await (const page of pagesIn(db, MEMORIES, scope.id)) {
        for (const row of page) if (!row.retired_at && !row.hidden_at) visit.memory(toMemory(store, scope_id, row));
      }
      for (const sources of batches(await promptedSources(db, scope.id))) {
        for (const { content, session_id, created_at, ...row } of await promptsOf(db, sources)) {
          visit.prompt({ id: publicId(store, row), content, scope_id, session_id, created_at });
        }
      }
    }
  });
}
