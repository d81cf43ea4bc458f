// Stores what an export holds beside its entries. It only ever adds: what a home already has stays as it is.

import { insertAlias, logThrough, promptsOf, restorePurgeMark } from "../../store/archive.js";
import { tombstonesOf } from "../../store/changes.js";
import { HIDEABLE, type Holder } from "../../store/hiding.js";
import { idsOf, livingAmong, rowsByUuid, uuidsOf } from "../../store/rows.js";
import { ensureScope } from "../../store/scopes.js";
import { insertPrompt, insertSession, type SessionRow } from "../../store/sessions.js";
import { cursorPosition, setCursorPosition, sourcesBySourceId } from "../../store/sources.js";
import { setHidden } from "../hiding.js";
import { type ImportTarget, wantedSessions } from "../imported/sessions.js";
import type { Ledger, ScopeWrite } from "../ledger.js";
import { purgedAmong, stateDigest, unwantedSources } from "../purged-texts.js";
import { byUuid } from "./intake.js";
import type { Entry } from "./schema.js";

type PromptedEntry = { entry: Entry; prompts?: Omit<Parameters<typeof insertPrompt>[1], "source_row">[] };

/** Throws unless the caller may write to each of these scopes, and to the one behind each alias. */
export const requireWritable = (ledger: Ledger, scopeIds: Iterable<string>): Promise<void> =>
  ledger.store.read(async (db) => {
    for (const scopeId of scopeIds) await ledger.find(db, scopeId, "write");
  });

/**
 * The UUIDs of the entries, all of one type, that were purged here under any name, or that retention has deleted.
 * `origin` is an entry's UUID in the file, if it is being copied to another scope.
 */
export async function purgedEntries(
  { db, access }: ScopeWrite,
  lines: readonly { entry: Entry; origin?: string }[],
): Promise<Set<string>> {
  const entries = lines.map(({ entry }) => entry);
  const sources = await unwantedSources(
    db,
    access,
    entries.filter((entry) => "source_id" in entry),
  );
  const revised = await purgedAmong(db, access, entries, (entry) =>
    "revision" in entry ? [stateDigest(entry.type, entry.revision.state, entry.revision.created_at)] : [],
  );
  const tombstones = await tombstonesOf(
    db,
    entries[0]?.type ?? "",
    lines.flatMap(({ origin }) => origin ?? []),
  );
  const origins = new Set<unknown>(uuidsOf(tombstones.filter(({ scope_id }) => access(scope_id, "read"))));
  const copies = lines.flatMap(({ entry, origin }) => (origins.has(origin) ? entry : []));
  const uuids = uuidsOf([...sources, ...revised, ...copies]);
  const living = await livingAmong(db, uuids);
  return new Set(uuids.filter((uuid) => !living.has(uuid)));
}

/** Runs `store`, and hides the rows that it added or changed if their lines say so. Other rows stay as they are here. */
export async function keepingHidden(
  write: ScopeWrite,
  lines: readonly { entry: Entry; hidden_at?: string }[],
  store: () => Promise<void>,
): Promise<void> {
  const times = new Map(lines.flatMap(({ entry, hidden_at }) => (hidden_at ? [[entry.uuid, hidden_at] as const] : [])));
  async function held(): Promise<Holder[]> {
    const found: Holder[] = [];
    for (const table of HIDEABLE)
      for (const row of await rowsByUuid(write.db, table, [...times.keys()])) found.push({ table, row } as Holder);
    return found;
  }
  const versionOf = ({ row }: Holder): string => ("revision_uuid" in row ? row.revision_uuid : row.uuid);
  const before = new Set((await held()).map(versionOf));
  await store();
  const news = (await held()).filter((each) => !before.has(versionOf(each)));
  for (const at of new Set(times.values())) {
    const together = news.filter(({ row }) => times.get(row.uuid) === at);
    if (together.length > 0) await setHidden(write, together, at);
  }
}

/** A source that was already here under another UUID gets the prompts too. */
export async function restorePrompts({ db, scope }: ScopeWrite, lines: readonly PromptedEntry[]): Promise<void> {
  const prompted = lines.flatMap(({ entry, prompts }) => (prompts && "source_id" in entry ? { entry, prompts } : []));
  const sameUuid = byUuid(
    await rowsByUuid(
      db,
      "sources",
      prompted.map(({ entry }) => entry.uuid),
    ),
  );
  const others = prompted.flatMap(({ entry }) => (sameUuid.has(entry.uuid) ? [] : entry.source_id));
  const sameId = await sourcesBySourceId(db, scope.id, others);
  const present = new Set(uuidsOf(await promptsOf(db, idsOf([...sameUuid.values(), ...sameId]))));
  for (const { entry, prompts } of prompted) {
    const source =
      sameUuid.get(entry.uuid) ??
      sameId.find((row) => row.source_id === entry.source_id && row.content === entry.content);
    for (const prompt of prompts) {
      if (source && !present.has(prompt.uuid))
        present.add((await insertPrompt(db, { ...prompt, source_row: source.id })).uuid);
    }
  }
}

/** Moves the cursor only if the same sources lead up to it here. Otherwise it would skip some that nothing has read. */
export async function restoreCursor(
  { db, scope }: ScopeWrite,
  { name, uuid, sources }: { name: string; uuid: string; sources: number },
): Promise<void> {
  const [last] = await rowsByUuid(db, "sources", [uuid]);
  if (last?.scope_key !== scope.id || (await cursorPosition(db, scope.id, name)) >= last.position) return;
  if ((await logThrough(db, scope.id, last.position))?.sources === sources) {
    await setCursorPosition(db, scope.id, name, last.position);
  }
}

export const restoreMark = ({ db, scope }: ScopeWrite, mark: { session: string; purged_at: string }): Promise<void> =>
  restorePurgeMark(db, { scope_key: scope.id, session: mark.session, purged_at: mark.purged_at });

/** Returns how many were new. A session does not make its scope known, so it is not written through the scope. */
export function restoreSessions(
  target: ImportTarget,
  scopeId: string,
  sessions: readonly Omit<SessionRow, "id" | "scope_id">[],
): Promise<number> {
  const { ledger } = target;
  return ledger.store.write(async (db) => {
    const scope_id = (await ledger.find(db, scopeId, "admin"))?.scope_id ?? scopeId;
    let added = 0;
    for (const { uuid, session_id, directory, host, started_at, ended_at, summary } of await wantedSessions(
      target,
      db,
      scopeId,
      sessions,
    )) {
      if (await insertSession(db, { uuid, session_id, scope_id, directory, host, started_at, ended_at, summary }))
        added++;
    }
    return added;
  });
}

type ScopeLine = { scope_id: string; created_at: string; aliases: Parameters<typeof insertAlias>[1][] };

export function restoreScope(ledger: Ledger, { scope_id, created_at, aliases }: ScopeLine): Promise<void> {
  return ledger.store.write(async (db) => {
    await ensureScope(db, scope_id, created_at);
    const { scope } = await ledger.enter(db, scope_id, "admin");
    for (const alias of aliases) await insertAlias(db, alias, scope.id);
  });
}
