import type { Db } from "./store.js";

export interface AgedSource {
  id: number;
  position: number;
  source_id: string;
}

/** A page of the sources that happened before `time`, in log order. */
export function sourcesBefore(
  db: Db,
  scopeKey: number,
  time: string,
  page: { after: number; limit: number },
): Promise<AgedSource[]> {
  return db
    .selectFrom("sources")
    .select(["id", "position", "source_id"])
    .where("scope_key", "=", scopeKey)
    .where("position", ">", page.after)
    .where("occurred_at", "<", time)
    .orderBy("position")
    .limit(page.limit)
    .execute();
}

export async function countTracesBefore(db: Db, time: string): Promise<number> {
  const query = db.selectFrom("hook_traces").select(db.fn.countAll<number>().as("traces"));
  return (await query.where("created_at", "<", time).executeTakeFirstOrThrow()).traces;
}

export async function deleteTracesBefore(db: Db, time: string): Promise<void> {
  await db.deleteFrom("hook_traces").where("created_at", "<", time).execute();
}
