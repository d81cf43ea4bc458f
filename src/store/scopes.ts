import type { Selectable } from "kysely";
import { idsOf, insertMissing } from "./rows.js";
import { batches, type Db, type Tables } from "./store.js";

export type ScopeRow = Selectable<Tables["scopes"]>;

/** Follows an alias. Aliases never chain, because a merge repoints them. */
export async function findScope(db: Db, scopeId: string): Promise<ScopeRow | undefined> {
  const row = await db.selectFrom("scopes").selectAll().where("scope_id", "=", scopeId).executeTakeFirst();
  return row?.merged_into ? scopeByKey(db, row.merged_into) : row;
}

export function scopeByKey(db: Db, key: number): Promise<ScopeRow> {
  return db.selectFrom("scopes").selectAll().where("id", "=", key).executeTakeFirstOrThrow();
}

export async function ensureScope(db: Db, scopeId: string, now: string): Promise<ScopeRow> {
  const found = await findScope(db, scopeId);
  if (found) return found;
  await insertMissing(db, "scopes", [{ scope_id: scopeId, known: 1, last_position: 0, created_at: now }]).execute();
  return ensureScope(db, scopeId, now);
}

export async function markScopeKnown(db: Db, key: number, known: boolean): Promise<void> {
  await db
    .updateTable("scopes")
    .set({ known: Number(known) })
    .where("id", "=", key)
    .execute();
}

/** Scopes that hold data, without aliases. */
export function knownScopes(db: Db): Promise<ScopeRow[]> {
  return db.selectFrom("scopes").selectAll().where("known", "=", 1).orderBy("scope_id").execute();
}

export async function knownScopeIds(db: Db): Promise<string[]> {
  const rows = await db.selectFrom("scopes").select("scope_id").where("known", "=", 1).orderBy("scope_id").execute();
  return rows.map((row) => row.scope_id);
}

export async function aliasesOf(db: Db, key: number): Promise<string[]> {
  const rows = await db.selectFrom("scopes").select("scope_id").where("merged_into", "=", key).execute();
  return rows.map((row) => row.scope_id);
}

export function allAliases(db: Db): Promise<Pick<ScopeRow, "scope_id" | "merged_into">[]> {
  return db.selectFrom("scopes").select(["scope_id", "merged_into"]).where("merged_into", "is not", null).execute();
}

export async function makeAlias(db: Db, fromKey: number, intoKey: number): Promise<void> {
  await db
    .updateTable("scopes")
    .set({ merged_into: intoKey, known: 0 })
    .where((where) => where.or([where("id", "=", fromKey), where("merged_into", "=", fromKey)]))
    .execute();
}

export async function insertScopeFolder(db: Db, folder: string, scopeId: string): Promise<void> {
  await insertMissing(db, "scope_folders", [{ folder, scope_id: scopeId }]).execute();
}

/** Every scope that shares a folder with this one, itself included once its folder is recorded. */
export async function scopesOfSameFolder(db: Db, scopeId: string): Promise<{ folder: string; scope_id: string }[]> {
  return db
    .selectFrom("scope_folders as own")
    .innerJoin("scope_folders as other", "other.folder", "own.folder")
    .select(["other.folder", "other.scope_id"])
    .where("own.scope_id", "=", scopeId)
    .execute();
}

export async function insertDistinct(db: Db, one: string, other: string): Promise<void> {
  const both = [
    { scope_id: one, other },
    { scope_id: other, other: one },
  ];
  await insertMissing(db, "distinct_scopes", both).execute();
}

export async function distinctFrom(db: Db, scopeId: string): Promise<Set<string>> {
  const rows = await db.selectFrom("distinct_scopes").select("other").where("scope_id", "=", scopeId).execute();
  return new Set(rows.map(({ other }) => other));
}

export interface ScopeCounts {
  /** Without the actions. */
  sources: number;
  actions: number;
  memories: number;
  retired: number;
  links: number;
  sessions: number;
  active_sessions: number;
}

/** The counts of each scope, in their order. The number of queries does not grow with each scope. */
export async function countScopes(db: Db, scopes: readonly ScopeRow[]): Promise<ScopeCounts[]> {
  const { countAll, count } = db.fn;
  const all = countAll<number>().as("all");
  const counts: ScopeCounts[] = [];
  for (const batch of batches(scopes)) {
    const keys = idsOf(batch);
    const names = batch.map(({ scope_id }) => scope_id);
    const rowsOf = (table: "sources" | "links" | "memories") =>
      db.selectFrom(table).select(["scope_key", all]).where("scope_key", "in", keys).groupBy("scope_key");
    const sources = byScope(await rowsOf("sources").execute());
    const actions = byScope(await rowsOf("sources").where("action", "is not", null).execute());
    const links = byScope(await rowsOf("links").execute());
    const memories = byScope(
      await rowsOf("memories").select(count<number>("memories.retired_at").as("retired")).execute(),
    );
    const sessionRows = await db
      .selectFrom("sessions")
      .select(["scope_id", all, count<number>("sessions.ended_at").as("ended")])
      .where("scope_id", "in", names)
      .groupBy("scope_id")
      .execute();
    const sessions = new Map(sessionRows.map((row) => [row.scope_id, row]));
    for (const { id, scope_id } of batch) {
      const { all: saved = 0, retired = 0 } = memories.get(id) ?? {};
      const { all: opened = 0, ended = 0 } = sessions.get(scope_id) ?? {};
      const done = actions.get(id)?.all ?? 0;
      counts.push({
        sources: (sources.get(id)?.all ?? 0) - done,
        actions: done,
        memories: saved - retired,
        retired,
        links: links.get(id)?.all ?? 0,
        sessions: opened,
        active_sessions: opened - ended,
      });
    }
  }
  return counts;
}

export async function countScope(db: Db, scope: ScopeRow): Promise<ScopeCounts> {
  return (await countScopes(db, [scope]))[0] as ScopeCounts;
}

export const byScope = <Row extends { scope_key: number }>(rows: readonly Row[]): Map<number, Row> =>
  new Map(rows.map((row) => [row.scope_key, row]));
