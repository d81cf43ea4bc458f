// What an export reads and its import writes, beyond what sync also needs.

import { type Insertable, type Selectable, sql } from "kysely";
import type { Change } from "./changes.js";
import { countOf, inBatches, insertMissing } from "./rows.js";
import type { ScopeRow } from "./scopes.js";
import type { PromptRow, SessionRow } from "./sessions.js";
import type { Db, Tables } from "./store.js";

export function aliasRowsOf(db: Db, scopeKey: number): Promise<Pick<ScopeRow, "scope_id" | "created_at">[]> {
  const query = db.selectFrom("scopes").select(["scope_id", "created_at"]);
  return query.where("merged_into", "=", scopeKey).orderBy("scope_id").execute();
}

/** Does nothing where the id is already a scope or an alias. */
export async function insertAlias(db: Db, alias: Pick<ScopeRow, "scope_id" | "created_at">, of: number): Promise<void> {
  await insertMissing(db, "scopes", [{ ...alias, merged_into: of, known: 0, last_position: 0 }]).execute();
}

export function sessionsOf(db: Db, scopeId: string): Promise<SessionRow[]> {
  return db.selectFrom("sessions").selectAll().where("scope_id", "=", scopeId).orderBy("id").execute();
}

export async function promptsOf(db: Db, sourceRows: readonly number[]): Promise<PromptRow[]> {
  const query = db.selectFrom("user_prompts").selectAll();
  const prompts = await inBatches(sourceRows, (batch) => query.where("source_row", "in", batch).execute());
  return prompts.sort((a, b) => a.id - b.id);
}

/** The ids of a scope's sources that were sent as prompts, and are not hidden. */
export async function promptedSources(db: Db, scopeKey: number): Promise<number[]> {
  const query = db.selectFrom("user_prompts").innerJoin("sources", "sources.id", "user_prompts.source_row");
  const visible = query.where("scope_key", "=", scopeKey).where("hidden_at", "is", null);
  const rows = await visible.select("source_row").distinct().execute();
  return rows.map((row) => row.source_row).sort((a, b) => a - b);
}

export function cursorsOf(db: Db, scopeKey: number): Promise<{ name: string; position: number }[]> {
  const query = db.selectFrom("cursors").select(["name", "position"]);
  return query.where("scope_key", "=", scopeKey).orderBy("name").execute();
}

/** How many sources the log has up to a position, and the UUID of the last of them. */
export async function logThrough(
  db: Db,
  scopeKey: number,
  position: number,
): Promise<{ sources: number; uuid: string } | undefined> {
  const passed = db.selectFrom("sources").where("scope_key", "=", scopeKey).where("position", "<=", position);
  const last = await passed.select("uuid").orderBy("position", "desc").limit(1).executeTakeFirst();
  return last && { ...last, sources: await countOf(passed) };
}

export function tombstonesIn(db: Db, scopeKey: number): Promise<Pick<Change, "entity" | "uuid">[]> {
  const query = db.selectFrom("changes").select(["entity", "uuid"]).distinct().where("scope_key", "=", scopeKey);
  return query.where("op", "=", sql.lit("purge")).orderBy("uuid").execute();
}

/** The UUIDs that the scope's memories had before they were made personal. */
export function withdrawnIn(db: Db, scopeKey: number): Promise<{ uuid: string }[]> {
  return db
    .selectFrom("changes")
    .select("uuid")
    .where("scope_key", "=", scopeKey)
    .where("op", "=", "withdraw")
    .execute();
}

type PurgeMark = Pick<Selectable<Tables["purge_marks"]>, "session" | "purged_at">;

/** With those of the scopes that were merged into it. */
export function purgeMarksOf(db: Db, scopeKey: number): Promise<PurgeMark[]> {
  return db
    .selectFrom("purge_marks")
    .innerJoin("scopes", "scopes.id", "purge_marks.scope_key")
    .select(["session", db.fn.max<string>("purge_marks.purged_at").as("purged_at")])
    .where((row) => row.or([row("scopes.id", "=", scopeKey), row("scopes.merged_into", "=", scopeKey)]))
    .groupBy("session")
    .orderBy("session")
    .execute();
}

/** Keeps the later of two marks. */
export async function restorePurgeMark(db: Db, mark: Insertable<Tables["purge_marks"]>): Promise<void> {
  const { purged_at } = mark;
  await db
    .insertInto("purge_marks")
    .values(mark)
    .onConflict((conflict) =>
      conflict
        .columns(["scope_key", "session"])
        .doUpdateSet({ purged_at })
        .where("purge_marks.purged_at", "<", purged_at),
    )
    .execute();
}
