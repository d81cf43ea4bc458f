import { insertMissing } from "./rows.js";
import type { Db } from "./store.js";

export interface Visit {
  /** The plain folder's scope, which holds the session. */
  scope_id: string;
  session_id: string;
  /** The repository's scope. */
  visited: string;
  /** Where the repository is, relative to the folder. */
  path: string;
}

export async function insertVisit(db: Db, visit: Visit): Promise<void> {
  await insertMissing(db, "visits", [visit]).execute();
}

/** Newest first. */
export function visitsTo(db: Db, scopeIds: readonly string[]): Promise<Visit[]> {
  return db.selectFrom("visits").selectAll().where("visited", "in", scopeIds).orderBy("id", "desc").execute();
}

/** The scopes that sessions of these have visited, the latest first. */
export async function visitedFrom(db: Db, scopeIds: readonly string[]): Promise<string[]> {
  const query = db.selectFrom("visits").select("visited").where("scope_id", "in", scopeIds).groupBy("visited");
  return (await query.orderBy(({ fn }) => fn.max("id"), "desc").execute()).map(({ visited }) => visited);
}
