import type { Insertable, Selectable } from "kysely";
import type { Db, Tables } from "./store.js";

export type LinkRow = Selectable<Tables["links"]>;

/** `undefined` when the two memories already have a link of this type. */
export function insertLink(db: Db, row: Insertable<Tables["links"]>): Promise<LinkRow | undefined> {
  return db
    .insertInto("links")
    .values(row)
    .onConflict((conflict) => conflict.doNothing())
    .returningAll()
    .executeTakeFirst();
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
