import { sql } from "kysely";
import { byScope, type ScopeRow } from "./scopes.js";
import type { Db } from "./store.js";

/** Scopes that hold data, each with the times of its newest memory, source and record. */
export function scopesWithLatest(
  db: Db,
): Promise<(ScopeRow & Record<"memory" | "source" | "record", string | null>)[]> {
  const latest = (table: string, time: string) =>
    sql<string | null>`(select max(${sql.id(table, time)}) from ${sql.id(table)} where scope_key = scopes.id)`;
  return db
    .selectFrom("scopes")
    .selectAll()
    .select(latest("memories", "created_at").as("memory"))
    .select(latest("sources", "occurred_at").as("source"))
    .select(latest("records", "updated_at").as("record"))
    .where("known", "=", 1)
    .orderBy("scope_id")
    .execute();
}

const TIME_COLUMN = { memories: "created_at", sources: "occurred_at" } as const;

/** How many rows, other than actions, each scope gained between each time and the next. Each count is one range of an index. */
export async function countsBetween(
  db: Db,
  table: keyof typeof TIME_COLUMN,
  scopeKeys: readonly number[],
  times: readonly string[],
): Promise<Map<number, number[]>> {
  const time = sql.ref(TIME_COLUMN[table]);
  const conversation = sql.raw(table === "sources" ? "and action is null" : "");
  const spans = times.slice(1).map((end, index) =>
    sql<number>`(select count(*) from ${sql.table(table)}
      where scope_key = scopes.id and ${time} >= ${times[index]} and ${time} < ${end} ${conversation})`.as(
      `span${index}`,
    ),
  );
  const query = db.selectFrom("scopes").select("id").select(spans).where("id", "in", scopeKeys);
  return new Map(
    (await query.execute()).map((row) => [row.id, spans.map((_, index) => row[`span${index}`] as number)]),
  );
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
