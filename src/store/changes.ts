// The change log. Ids rise in the order of commits within a scope, because a writer takes the scope's lock before it
// draws one and holds it until it commits. Across scopes they do not, so a cursor always belongs to one scope.
import { randomInt } from "node:crypto";
import { type Selectable, sql } from "kysely";
import type { Tables } from "./migrations.js";
import { batches, type Db } from "./store.js";

export type ChangeRow = Selectable<Tables["changes"]>;
export type Change = Pick<ChangeRow, "entity" | "uuid" | "op"> & Partial<Pick<ChangeRow, "revision_uuid" | "reach">>;
export type Position = Pick<ChangeRow, "id" | "stamp">;

export const newStamp = (): number => randomInt(2 ** 47);

export async function insertChanges(db: Db, scopeKey: number, changes: readonly Change[]): Promise<void> {
  const stamp = newStamp();
  for (const batch of batches(changes)) {
    await db
      .insertInto("changes")
      .values(batch.map((change) => ({ revision_uuid: null, reach: null, ...change, scope_key: scopeKey, stamp })))
      .execute();
  }
}

export const changed = (entity: Change["entity"], op: Change["op"], rows: readonly { uuid: string }[]): Change[] =>
  rows.map(({ uuid }) => ({ entity, uuid, op }));

/** The newest change of each of these scopes that has one. */
export async function logHeads(db: Db, scopeKeys: readonly number[]): Promise<Map<number, Position>> {
  const heads = new Map<number, Position>();
  for (const batch of batches(scopeKeys)) {
    const newest = db
      .selectFrom("scopes")
      .select((scope) =>
        scope
          .selectFrom("changes as last")
          .select("last.id")
          .whereRef("last.scope_key", ">=", "scopes.id")
          .whereRef("last.scope_key", "<=", "scopes.id")
          // With `=`, PostgreSQL may walk the primary key backwards through every other scope's changes.
          .orderBy("last.scope_key", "desc")
          .orderBy("last.id", "desc")
          .limit(1)
          .as("id"),
      )
      .where("scopes.id", "in", batch);
    const ids = (await newest.execute()).flatMap(({ id }) => id ?? []);
    const rows = await db.selectFrom("changes").select(["scope_key", "id", "stamp"]).where("id", "in", ids).execute();
    for (const { scope_key, ...position } of rows) heads.set(scope_key, position);
  }
  return heads;
}

export async function hasChange(db: Db, scopeKey: number, { id, stamp }: Position): Promise<boolean> {
  const row = await db.selectFrom("changes").select(["scope_key", "stamp"]).where("id", "=", id).executeTakeFirst();
  return row?.scope_key === scopeKey && row.stamp === stamp;
}

/** Which of a scope's changes are wanted. */
export interface LogFilter {
  after: number;
  /** Received changes past this one are left out. Default: none is. */
  receivedThrough?: number;
  sources: "all" | "purges" | "none";
}

function wanted(db: Db, scopeKey: number, { after, receivedThrough, sources }: LogFilter) {
  let query = db
    .selectFrom("changes")
    .where("scope_key", "=", scopeKey)
    .where("id", ">", after)
    .where((row) => {
      const received = row("reach", "=", "received");
      const due = receivedThrough === undefined ? received : received.and("id", "<=", receivedThrough);
      return row("reach", "is", null).or(due);
    });
  if (sources === "none") query = query.where("entity", "!=", "source");
  if (sources === "purges") query = query.where((row) => row("entity", "!=", "source").or("op", "=", "purge"));
  return query;
}

/** Oldest first. */
export function changesIn(db: Db, scopeKey: number, filter: LogFilter, limit: number): Promise<ChangeRow[]> {
  return wanted(db, scopeKey, filter).selectAll().orderBy("id").limit(limit).execute();
}

export async function countChanges(db: Db, scopeKey: number, filter: LogFilter): Promise<number> {
  const query = wanted(db, scopeKey, filter).select(db.fn.countAll<number>().as("count"));
  return (await query.executeTakeFirstOrThrow()).count;
}

/** The purges of these rows, in any scope, but for those that concern only this database. */
export async function tombstonesOf(
  db: Db,
  uuids: readonly string[],
): Promise<(Pick<ChangeRow, "entity" | "uuid" | "scope_key"> & { scope_id: string })[]> {
  const query = db
    .selectFrom("changes")
    .innerJoin("scopes", "scopes.id", "changes.scope_key")
    .select(["entity", "uuid", "scope_key", "scope_id"])
    .where("op", "=", sql.lit("purge"))
    .where((row) => row("reach", "is", null).or("reach", "!=", "local"));
  const found = [];
  for (const batch of batches(uuids)) found.push(...(await query.where("uuid", "in", batch).execute()));
  return found;
}
