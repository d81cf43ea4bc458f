import type { Insertable, Selectable } from "kysely";
import { insertMissing } from "./rows.js";
import type { Db, Tables } from "./store.js";

export type LinkRow = Selectable<Tables["links"]>;

/** `undefined` when the two memories already have a link of this type. */
export function insertLink(db: Db, row: Insertable<Tables["links"]>): Promise<LinkRow | undefined> {
  return insertMissing(db, "links", [row]).returningAll().executeTakeFirst();
}

/** Links that start or end at the memory. */
export function linksAt(db: Db, memoryRow: number): Promise<LinkRow[]> {
  return db
    .selectFrom("links")
    .selectAll()
    .where((where) => where.or([where("from_row", "=", memoryRow), where("to_row", "=", memoryRow)]))
    .orderBy("id")
    .execute();
}

export async function supersededBy(db: Db, newerRow: number): Promise<number[]> {
  const query = db.selectFrom("links").select("to_row").where("from_row", "=", newerRow);
  return (await query.where("type", "=", "supersedes").execute()).map((link) => link.to_row);
}

/** The newest pairs in a scope of which one is linked as contradicting the other. */
export function contradictionsIn(
  db: Db,
  scopeKey: number,
  limit: number,
): Promise<{ from_row: number; to_row: number }[]> {
  const links = db.selectFrom("links").select(["from_row", "to_row"]).where("type", "=", "contradicts");
  return links.where("scope_key", "=", scopeKey).orderBy("id", "desc").limit(limit).execute();
}

/** Pairs among these memories of which one is linked as contradicting the other. */
export function contradictionsAmong(db: Db, ids: readonly number[]): Promise<{ from_row: number; to_row: number }[]> {
  const links = db.selectFrom("links").select(["from_row", "to_row"]).where("type", "=", "contradicts");
  return links.where("from_row", "in", ids).where("to_row", "in", ids).execute();
}
