import type { Insertable, Selectable } from "kysely";
import type { Db, Tables } from "./store.js";

export type ExtractionCall = Selectable<Tables["extraction_calls"]>;

export function insertExtractionCall(db: Db, row: Insertable<Tables["extraction_calls"]>): Promise<ExtractionCall> {
  return db.insertInto("extraction_calls").values(row).returningAll().executeTakeFirstOrThrow();
}

export async function finishExtractionCall(
  db: Db,
  id: number,
  fields: Pick<ExtractionCall, "tokens" | "outcome">,
): Promise<void> {
  await db.updateTable("extraction_calls").set(fields).where("id", "=", id).execute();
}

/** Over all scopes. */
export async function tokensSpentSince(db: Db, time: string): Promise<number> {
  const query = db
    .selectFrom("extraction_calls")
    .select(db.fn.sum<number | null>("extraction_calls.tokens").as("tokens"));
  return Number((await query.where("created_at", ">=", time).executeTakeFirstOrThrow()).tokens);
}

export function extractionCallsWith(
  db: Db,
  scopeKey: number,
  outcome: ExtractionCall["outcome"],
  fromPosition?: number,
): Promise<ExtractionCall[]> {
  const query = db
    .selectFrom("extraction_calls")
    .selectAll()
    .where("scope_key", "=", scopeKey)
    .where("outcome", "=", outcome);
  return (fromPosition === undefined ? query : query.where("from_position", "=", fromPosition)).orderBy("id").execute();
}

/** Moves the start of a window that was set aside. Returns whether it still began at `from`. */
export async function shortenSetAside(db: Db, id: number, from: number, to: number): Promise<boolean> {
  const update = db.updateTable("extraction_calls").set({ from_position: to }).where("id", "=", id);
  return (await update.where("from_position", "=", from).executeTakeFirst()).numUpdatedRows > 0n;
}
