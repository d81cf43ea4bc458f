import type { Insertable } from "kysely";
import { insertMissing } from "./rows.js";
import type { Db, Tables } from "./store.js";

export async function insertVisit(db: Db, row: Insertable<Tables["visits"]>): Promise<void> {
  await insertMissing(db, "visits", [row]).execute();
}

/** Newest first. */
export function visitsTo(db: Db, scopeIds: readonly string[]): Promise<{ scope_id: string; session_id: string }[]> {
  const query = db.selectFrom("visits").select(["scope_id", "session_id"]).where("visited", "in", scopeIds);
  return query.orderBy("id", "desc").execute();
}
