import type { Selectable } from "kysely";
import type { ScopeRow } from "./scopes.js";
import { batches, type Db, type Tables } from "./store.js";

export type SyncScope = Omit<Selectable<Tables["sync_scopes"]>, "id">;
export type RefusalRow = Omit<Selectable<Tables["sync_refusals"]>, "id">;

/** Aliases and purged scopes too, since both still have something to tell another replica. */
export function everyScope(db: Db): Promise<ScopeRow[]> {
  return db.selectFrom("scopes").selectAll().orderBy("id").execute();
}

/** Makes an alias a scope of its own again, which holds nothing. */
export async function dropAlias(db: Db, scopeId: string): Promise<void> {
  await db.updateTable("scopes").set({ merged_into: null }).where("scope_id", "=", scopeId).execute();
}

export async function hasEverSynced(db: Db): Promise<boolean> {
  return (await db.selectFrom("sync_scopes").select("id").limit(1).executeTakeFirst()) !== undefined;
}

export async function syncScopes(db: Db): Promise<SyncScope[]> {
  return (await db.selectFrom("sync_scopes").selectAll().execute()).map(({ id: _id, ...row }) => row);
}

export function syncScopeOf(db: Db, scopeId: string): Promise<SyncScope | undefined> {
  return db.selectFrom("sync_scopes").selectAll().where("scope_id", "=", scopeId).executeTakeFirst();
}

export async function clearRoles(db: Db): Promise<void> {
  await db.updateTable("sync_scopes").set({ access: null }).execute();
}

export async function saveSyncScope(db: Db, row: SyncScope): Promise<void> {
  await db
    .insertInto("sync_scopes")
    .values(row)
    .onConflict((conflict) => conflict.column("scope_id").doUpdateSet(row))
    .execute();
}

/** Makes the next sync pull these scopes from their start. */
export async function pullAgain(db: Db, scopeIds: readonly string[]): Promise<void> {
  await db.updateTable("sync_scopes").set({ pulled: null }).where("scope_id", "in", scopeIds).execute();
}

export async function insertRefusals(db: Db, rows: readonly RefusalRow[]): Promise<void> {
  for (const batch of batches(rows)) await db.insertInto("sync_refusals").values(batch).execute();
}

/** Forgets the refusals of these changes. A change without a revision stands for all of its row's. */
export async function clearRefusals(
  db: Db,
  changes: readonly Pick<RefusalRow, "uuid" | "revision_uuid">[],
): Promise<void> {
  const cleared = new Set(changes.map(({ uuid, revision_uuid }) => `${uuid} ${revision_uuid}`));
  for (const batch of batches(changes.map(({ uuid }) => uuid))) {
    const rows = await db
      .selectFrom("sync_refusals")
      .select(["id", "uuid", "revision_uuid"])
      .where("uuid", "in", batch)
      .execute();
    const done = rows.filter(
      ({ uuid, revision_uuid }) => cleared.has(`${uuid} ${revision_uuid}`) || cleared.has(`${uuid} null`),
    );
    for (const some of batches(done.map(({ id }) => id)))
      await db.deleteFrom("sync_refusals").where("id", "in", some).execute();
  }
}

export async function deleteRefusalsOf(db: Db, scopeId: string): Promise<void> {
  await db.deleteFrom("sync_refusals").where("scope_id", "=", scopeId).execute();
}

/** The first of the scope's local changes that was refused. */
export async function firstRefusedChange(db: Db, scopeId: string): Promise<number | null> {
  const query = db.selectFrom("sync_refusals").select(db.fn.min<number | null>("change_id").as("id"));
  return (await query.where("scope_id", "=", scopeId).executeTakeFirstOrThrow()).id;
}

/** Newest first. */
export async function refusals(db: Db, limit: number): Promise<{ count: number; rows: RefusalRow[] }> {
  const all = db.selectFrom("sync_refusals");
  const { count } = await all.select(db.fn.countAll<number>().as("count")).executeTakeFirstOrThrow();
  const rows = await all.selectAll().orderBy("id", "desc").limit(limit).execute();
  return { count, rows: rows.map(({ id: _id, ...row }) => row) };
}

export interface RolledBack extends Pick<RefusalRow, "scope_id" | "entity" | "uuid" | "reason"> {
  time: string;
  /** The handle of the personal copy that has the member's text. */
  copy?: string;
}

/** What is remembered of the runs so far. */
export interface RunRecord {
  last_success?: string;
  /** Of the last run, if it failed. */
  last_error?: string;
  notices?: string[];
  /** The latest changes that the server refused and that were taken back here, newest first. */
  rolled_back?: RolledBack[];
}

export async function readRun(db: Db): Promise<RunRecord> {
  return JSON.parse((await db.selectFrom("sync_runs").select("outcome").executeTakeFirst())?.outcome ?? "{}");
}

export async function noteRun(db: Db, fields: RunRecord): Promise<void> {
  const outcome = JSON.stringify({ ...(await readRun(db)), ...fields });
  await db.deleteFrom("sync_runs").execute();
  await db.insertInto("sync_runs").values({ outcome }).execute();
}
