import { sql } from "kysely";
import { SCOPED_TABLES } from "./rows.js";
import type { ScopeRow } from "./scopes.js";
import { reservePositions } from "./sources.js";
import type { Db } from "./store.js";

/** The id that a source gets in a scope where another text has its own. */
export const renamedSourceId = (sourceId: string, uuid: string): string =>
  `${sourceId.slice(0, 219).toWellFormed()}~${uuid}`;

/**
 * Frees the source ids of `from` that `into` uses too: a copy of the same text is dropped, and another text is kept
 * under a longer id. Returns the new ids by the old ones.
 */
export async function freeSourceIds(db: Db, from: ScopeRow, into: ScopeRow): Promise<Map<string, string>> {
  const renamed = new Map<string, string>();
  const clashes = await db
    .selectFrom("sources as moved")
    .innerJoin("sources as kept", "kept.source_id", "moved.source_id")
    .select(["moved.id", "moved.uuid", "moved.source_id", "kept.id as kept"])
    .select(sql<number>`case when moved.content = kept.content then 1 else 0 end`.as("copy"))
    .where("moved.scope_key", "=", from.id)
    .where("kept.scope_key", "=", into.id)
    .execute();
  for (const { id, uuid, source_id, kept, copy } of clashes) {
    if (copy) {
      await db.updateTable("user_prompts").set({ source_row: kept }).where("source_row", "=", id).execute();
      await db.deleteFrom("sources").where("id", "=", id).execute();
    } else {
      const free = renamedSourceId(source_id, uuid);
      renamed.set(source_id, free);
      await db.updateTable("sources").set({ source_id: free }).where("id", "=", id).execute();
    }
  }
  return renamed;
}

/** Moves every row of `from` into `into`. Its sources join the end of that log; returns the position before them. */
export async function moveScopeRows(db: Db, from: ScopeRow, into: ScopeRow): Promise<number> {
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
  return offset;
}
