import { HANDOFFS } from "../../memory/handoffs.js";
import type { Ledger } from "../../memory/ledger.js";
import { requireKnownScope } from "../../memory/scopes.js";
import {
  aliasRowsOf,
  cursorsOf,
  livingAmong,
  logThrough,
  pagesIn,
  pagesOf,
  promptsOf,
  purgeMarksOf,
  sessionsOf,
  tombstonesIn,
} from "../../store/archive.js";
import { knownScopes, type ScopeRow } from "../../store/scopes.js";
import { scopesWithSessions } from "../../store/sessions.js";
import { batches, type Db } from "../../store/store.js";
import { lineageOf, type RevisionTable, type RowOf, rowsById } from "../../store/sync-rows.js";
import { END, HEADER, type Line } from "./format.js";

/** `row` is absent for a scope that has sessions and nothing else. */
export interface ExportedScope {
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

async function* sourceLines(db: Db, { id, scope_id }: ScopeRow): AsyncGenerator<Line> {
  for await (const page of pagesIn(db, "sources", id)) {
    const all = await promptsOf(
      db,
      page.map((row) => row.id),
    );
    for (const { id: row, uuid, source_id, session_id, author, occurred_at, content } of page) {
      const prompts = all
        .filter((prompt) => prompt.source_row === row)
        .map(({ uuid, session_id, created_at, content }) => ({ uuid, session_id, created_at, content }));
      const source = { uuid, source_id, session_id, author, occurred_at, content };
      yield { type: "source", scope_id, ...source, ...(prompts.length > 0 && { prompts }) };
    }
  }
}

/** Each row's revisions, together and in the order in which they were stored. */
async function* histories<Head extends { id: number }, Name extends RevisionTable>(
  db: Db,
  heads: AsyncIterable<Head[]>,
  table: Name,
): AsyncGenerator<[Head, RowOf<Name>]> {
  for await (const page of heads) {
    const byId = new Map(page.map((head) => [head.id, head]));
    const lineage = (await lineageOf(db, table, [...byId.keys()])).sort((a, b) => a.owner - b.owner || a.id - b.id);
    const owners = lineage.map(({ owner }) => byId.get(owner) as Head).values();
    for await (const revisions of pagesOf(
      db,
      table,
      lineage.map(({ id }) => id),
    )) {
      for (const revision of revisions) yield [owners.next().value as Head, revision];
    }
  }
}

const placeOf = ({ uuid, revision, parent_uuid, settles, created_at }: RowOf<RevisionTable>) => ({
  uuid,
  number: revision,
  parent_uuid,
  settles: JSON.parse(settles ?? "[]") as string[],
  created_at,
});

async function* memoryLines(db: Db, { id, scope_id }: ScopeRow): AsyncGenerator<Line> {
  for await (const [head, row] of histories(db, pagesIn(db, "memories", id), "memory_revisions")) {
    const { uuid, session_id, created_at } = head;
    const revision = { ...placeOf(row), reason: row.reason, state: JSON.parse(row.state) };
    yield { type: "memory", scope_id, uuid, session_id, created_at, revision };
  }
}

async function* linkLines(db: Db, { id, scope_id }: ScopeRow): AsyncGenerator<Line> {
  for await (const page of pagesIn(db, "links", id)) {
    const ends = await rowsById(
      db,
      "memories",
      page.flatMap((link) => [link.from_row, link.to_row]),
    );
    const uuids = new Map(ends.map((memory) => [memory.id, memory.uuid]));
    for (const { uuid, from_row, to_row, type, weight, confidence, origin, reasoning, created_at } of page) {
      const [from, to] = [uuids.get(from_row), uuids.get(to_row)] as [string, string];
      const relation = type as Line<"link">["relation"];
      yield { type: "link", scope_id, uuid, from, to, relation, weight, confidence, origin, reasoning, created_at };
    }
  }
}

async function* recordLines(db: Db, { id, scope_id }: ScopeRow): AsyncGenerator<Line> {
  for await (const [head, row] of histories(db, pagesIn(db, "records", id), "record_revisions")) {
    const { uuid, kind, name, session_id, created_at } = head;
    const type = HANDOFFS.kinds.includes(kind) ? "handoff" : "candidate";
    const revision = { ...placeOf(row), status: row.status, state: JSON.parse(row.state) };
    yield { type, scope_id, uuid, kind, name, session_id, created_at, revision } as Line;
  }
}

/** What keeps work from being done twice, and what was purged from coming back. */
async function* bookkeepingLines(db: Db, { id, scope_id }: ScopeRow): AsyncGenerator<Line> {
  for (const { name, position } of await cursorsOf(db, id)) {
    const passed = await logThrough(db, id, position);
    if (passed) yield { type: "cursor", scope_id, name, ...passed };
  }
  for (const page of batches(await tombstonesIn(db, id))) {
    const living = await livingAmong(db, page);
    for (const tombstone of page) if (!living.has(tombstone.uuid)) yield { type: "tombstone", scope_id, ...tombstone };
  }
  for (const mark of await purgeMarksOf(db, id)) yield { type: "purge_mark", scope_id, ...mark };
}

/** The whole export. It names no local id and no time of its own, so equal data gives equal lines. */
export async function* exportLines(
  ledger: Ledger,
  db: Db,
  scopeId?: string,
): AsyncGenerator<typeof HEADER | Line | typeof END> {
  // An empty file for a mistyped scope would pass for a backup.
  if (scopeId !== undefined) await requireKnownScope(ledger, db, scopeId, "read");
  yield HEADER;
  for (const { scope_id, row } of await scopesToExport(ledger, db, scopeId)) {
    if (row) yield { type: "scope", scope_id, created_at: row.created_at, aliases: await aliasRowsOf(db, row.id) };
    for (const { uuid, session_id, directory, started_at, ended_at, summary } of await sessionsOf(db, scope_id)) {
      yield { type: "session", scope_id, uuid, session_id, directory, started_at, ended_at, summary };
    }
    if (!row) continue;
    for (const lines of [sourceLines, memoryLines, linkLines, recordLines, bookkeepingLines]) yield* lines(db, row);
  }
  yield END;
}

export async function* exportText(ledger: Ledger, db: Db, scopeId?: string): AsyncGenerator<string> {
  for await (const line of exportLines(ledger, db, scopeId)) yield `${JSON.stringify(line)}\n`;
}
