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

/** The `source_id`s that the scope's memories, handoffs and candidates give as evidence now. */
export async function citedSourceIds(db: Db, scopeKey: number): Promise<Set<string>> {
  const memories = db.selectFrom("memories").select("evidence").where("scope_key", "=", scopeKey);
  const lists = await memories.where("evidence", "!=", "[]").execute();
  const cited = new Set<string>(lists.flatMap(({ evidence }) => JSON.parse(evidence)));
  const records = db.selectFrom("records").select("state").where("scope_key", "=", scopeKey);
  for (const { state } of await records.where("state", "like", '%"source:%').execute()) {
    // Each kind of record keeps its citations in fields of its own.
    JSON.parse(state, (_key, value) => {
      if (typeof value === "string" && value.startsWith("source:")) cited.add(value.slice("source:".length));
    });
  }
  return cited;
}

export async function countTracesBefore(db: Db, time: string): Promise<number> {
  const query = db.selectFrom("hook_traces").select(db.fn.countAll<number>().as("traces"));
  return (await query.where("created_at", "<", time).executeTakeFirstOrThrow()).traces;
}

export async function deleteTracesBefore(db: Db, time: string): Promise<void> {
  await db.deleteFrom("hook_traces").where("created_at", "<", time).execute();
}
