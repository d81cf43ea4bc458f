import type { Selectable } from "kysely";
import { countOf, inBatches, insertRows } from "./rows.js";
import { batches, type Db, type Tables } from "./store.js";

export type RemovalRow = Selectable<Tables["removals"]>;
export type NewRemoval = Omit<RemovalRow, "id">;

export const insertRemovals = (db: Db, rows: readonly NewRemoval[]): Promise<void> => insertRows(db, "removals", rows);

/** How many removals a token has made since then, in any scope. */
export const countRemovals = (db: Db, writerId: string, since: string): Promise<number> =>
  countOf(
    db
      .selectFrom("removals")
      .where("writer_id", "=", writerId)
      .where("written_at", ">", since)
      .where("held", "is", null),
  );

export const removalsBy = (db: Db, writerId: string): Promise<RemovalRow[]> =>
  db.selectFrom("removals").selectAll().where("writer_id", "=", writerId).orderBy("id").execute();

const held = (db: Db) => db.selectFrom("removals").where("held", "is not", null);

/** Oldest first. */
export const heldIn = (db: Db, scopeIds: readonly string[]): Promise<RemovalRow[]> =>
  inBatches(scopeIds, (batch) => held(db).selectAll().where("scope_id", "in", batch).orderBy("id").execute());

export async function countHeld(db: Db): Promise<Map<string, number>> {
  const query = held(db).select(["scope_id", db.fn.countAll<number>().as("count")]);
  return new Map((await query.groupBy("scope_id").execute()).map(({ scope_id, count }) => [scope_id, count]));
}

export async function deleteRemovals(db: Db, ids: readonly number[]): Promise<void> {
  for (const batch of batches(ids)) await db.deleteFrom("removals").where("id", "in", batch).execute();
}
