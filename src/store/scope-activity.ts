import { sql } from "kysely";
import { byScope, type ScopeRow } from "./scopes.js";
import type { Db } from "./store.js";

/** Scopes that hold data, each with the times of its newest memory, source and record. */
export function scopesWithLatest(
  db: Db,
): Promise<(ScopeRow & Record<"memory" | "source" | "record", string | null>)[]> {
  return db
    .selectFrom("scopes")
    .selectAll()
    .select((scope) => [
      scope
        .selectFrom("memories")
        .select(({ fn }) => fn.max("memories.created_at").as("time"))
        .whereRef("scope_key", "=", "scopes.id")
        .as("memory"),
      scope
        .selectFrom("sources")
        .select("occurred_at")
        .whereRef("scope_key", "=", "scopes.id")
        .orderBy("position", "desc")
        .limit(1)
        .as("source"),
      scope
        .selectFrom("records")
        .select(({ fn }) => fn.max("records.updated_at").as("time"))
        .whereRef("scope_key", "=", "scopes.id")
        .as("record"),
    ])
    .where("known", "=", 1)
    .orderBy("scope_id")
    .execute();
}

const TIME_COLUMN = { memories: "created_at", sources: "occurred_at" } as const;

/** How many rows each scope gained in each hour, which is given as `2026-01-31T09`. */
export function hourlyCounts(
  db: Db,
  table: keyof typeof TIME_COLUMN,
  scopeKeys: readonly number[],
  since: string,
): Promise<{ scope_key: number; hour: string; count: number }[]> {
  const time = sql.ref<string>(TIME_COLUMN[table]);
  const hour = sql<string>`substr(${time}, 1, 13)`;
  return db
    .selectFrom(table)
    .select(["scope_key", hour.as("hour"), db.fn.countAll<number>().as("count")])
    .where("scope_key", "in", scopeKeys)
    .where(time, ">=", since)
    .groupBy(["scope_key", hour])
    .execute();
}

export async function countRecords(
  db: Db,
  scopeKeys: readonly number[],
  { kinds, status }: { kinds: readonly string[]; status: string },
): Promise<Map<number, { count: number }>> {
  const rows = await db
    .selectFrom("records")
    .select(["scope_key", db.fn.countAll<number>().as("count")])
    .where("scope_key", "in", scopeKeys)
    .where("kind", "in", kinds)
    .where("status", "=", status)
    .groupBy("scope_key")
    .execute();
  return byScope(rows);
}
