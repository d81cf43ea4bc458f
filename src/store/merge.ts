import { sql } from "kysely";
import { idsOf, SCOPED_TABLES } from "./rows.js";
import type { ScopeRow } from "./scopes.js";
import { reservePositions } from "./sources.js";
import type { Db } from "./store.js";

/** The id that a source gets in a scope where another text has its own. */
export const renamedSourceId = (sourceId: string, uuid: string): string =>
  `${sourceId.slice(0, 219).toWellFormed()}~${uuid}`;

/**
 * Frees the source ids of `from` that `into` uses too: a copy of the same text is dropped, and another text is kept
 * under a longer id. Returns the rows that were dropped, and the new ids by the old ones.
 */
export async function freeSourceIds(
  db: Db,
  from: ScopeRow,
  into: ScopeRow,
): Promise<{ dropped: number[]; renamed: Map<string, string> }> {
  const pairs = db
    .selectFrom("sources as moved")
    .innerJoin("sources as kept", "kept.source_id", "moved.source_id")
    .where("moved.scope_key", "=", from.id)
    .where("kept.scope_key", "=", into.id);
  const copies = pairs.whereRef("moved.content", "=", "kept.content");
  await db
    .updateTable("user_prompts")
    .set({ source_row: copies.select("kept.id").where("moved.id", "=", sql.ref<number>("user_prompts.source_row")) })
    .where("source_row", "in", copies.select("moved.id"))
    .execute();
  const dropping = db.deleteFrom("sources").where("id", "in", copies.select("moved.id"));
  const dropped = idsOf(await dropping.returning("id").execute());

  const renamed = new Map<string, string>();
  for (const { id, uuid, source_id } of await pairs.select(["moved.id", "moved.uuid", "moved.source_id"]).execute()) {
    const free = renamedSourceId(source_id, uuid);
    renamed.set(source_id, free);
    await db.updateTable("sources").set({ source_id: free }).where("id", "=", id).execute();
  }
  return { dropped, renamed };
}

/** Moves every row of `from` into `into`. Its sources join the end of that log. */
export async function moveScopeRows(db: Db, from: ScopeRow, into: ScopeRow): Promise<void> {
  const offset = await reservePositions(db, into.id, from.last_position);
  await db
    .updateTable("sources")
    .set((row) => ({ scope_key: into.id, position: row("position", "+", offset) }))
    .where("scope_key", "=", from.id)
    .execute();
  for (const table of [...SCOPED_TABLES, "cited_paths"] as const) {
    await db.updateTable(table).set({ scope_key: into.id }).where("scope_key", "=", from.id).execute();
  }
  await db.deleteFrom("cursors").where("scope_key", "=", from.id).execute();
  const shared = db.selectFrom("sessions").select("session_id").where("scope_id", "=", into.scope_id);
  await db.deleteFrom("sessions").where("scope_id", "=", from.scope_id).where("session_id", "in", shared).execute();
  await db.updateTable("sessions").set({ scope_id: into.scope_id }).where("scope_id", "=", from.scope_id).execute();
}
