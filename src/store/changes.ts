// The change log. Ids rise in the order of commits within a scope, because a writer takes the scope's lock before it
// draws one and holds it until it commits. Across scopes they do not, so a cursor always belongs to one scope.

import { randomInt } from "node:crypto";
import { type Selectable, sql } from "kysely";
import { HEAD_TABLES, type HeadTable } from "./revisions.js";
import { countOf, inBatches, insertRows, type Placement, SCOPED_TABLES } from "./rows.js";
import { batches, type Db, type Tables } from "./store.js";

export type ChangeRow = Selectable<Tables["changes"]>;
export type Change = Pick<ChangeRow, "entity" | "uuid" | "op"> & Partial<Pick<ChangeRow, "revision_uuid" | "reach">>;
export type Position = Pick<ChangeRow, "id" | "stamp">;

const newStamp = (): number => randomInt(2 ** 47);

export async function insertChanges(db: Db, scopeKey: number, changes: readonly Change[]): Promise<void> {
  const stamp = newStamp();
  const rows = changes.map((change) => ({ revision_uuid: null, reach: null, ...change, scope_key: scopeKey, stamp }));
  await insertRows(db, "changes", rows);
}

export const changed = (entity: Change["entity"], op: Change["op"], rows: readonly { uuid: string }[]): Change[] =>
  rows.map(({ uuid }) => ({ entity, uuid, op }));

/** The newest change of each of these scopes that has one. */
export async function logHeads(db: Db, scopes: readonly { id: number }[]): Promise<Map<number, Position>> {
  const heads = new Map<number, Position>();
  for (const batch of batches(scopes.map(({ id }) => id))) {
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

export const countChanges = (db: Db, scopeKey: number, filter: LogFilter): Promise<number> =>
  countOf(wanted(db, scopeKey, filter));

/** The purges of these rows, in any scope. */
export function tombstonesOf(db: Db, entity: string, uuids: readonly string[]) {
  const query = db
    .selectFrom("changes")
    .innerJoin("scopes", "scopes.id", "changes.scope_key")
    .select(["uuid", "reach", "scope_key", "scope_id"])
    .where("op", "=", sql.lit("purge"))
    .where("entity", "=", entity);
  return inBatches(uuids, (batch) => query.where("uuid", "in", batch).execute());
}

/** The UUIDs that these memories had before they were made personal. */
export function withdrawnAs(db: Db, scopeKey: number, uuids: readonly string[]): Promise<{ uuid: string }[]> {
  const query = db
    .selectFrom("changes")
    .select("uuid")
    .where("scope_key", "=", scopeKey)
    .where("op", "=", sql.lit("withdraw"));
  return inBatches(uuids, (batch) => query.where("revision_uuid", "in", batch).execute());
}

/** Takes back this database's purges and withdrawals of these rows, so that a pull can bring the rows again. */
export async function deleteRemovalsOf(db: Db, op: "purge" | "withdraw", uuids: readonly string[]): Promise<void> {
  for (const batch of batches(uuids))
    await db.deleteFrom("changes").where("op", "=", sql.lit(op)).where("uuid", "in", batch).execute();
}

export async function deleteReceivedPurges(db: Db, scopeKey: number): Promise<void> {
  const purges = db.deleteFrom("changes").where("scope_key", "=", scopeKey).where("op", "=", "purge");
  await purges.where("reach", "=", "received").execute();
}

/** Marks the purges that a server has taken like those that came from it: if they are sent again, it is as old ones. */
export async function markPurgesAnswered(db: Db, scopeKey: number, through: number): Promise<void> {
  const changes = db.updateTable("changes").where("scope_key", "=", scopeKey).where("id", "<=", through);
  await changes.set({ reach: "received" }).where("op", "=", "purge").where("reach", "is", null).execute();
}

const INSERT = sql`insert into changes (scope_key, stamp, entity, uuid, op, revision_uuid, reach)`;
const NULL = sql`cast(null as text)`;

/**
 * Logs a change for each row that a kind has in the scope `of`, without reading the rows. A `put` of a row with
 * revisions is one change for each revision. Unless it `spreads`, none of this is synced.
 */
export async function logEveryRow(
  db: Db,
  { name, table, variants, local }: Placement,
  { op, of, into = of, spreads = true }: { op: "put" | "purge"; of: number; into?: number; spreads?: boolean },
): Promise<void> {
  const history = op === "put" && table in HEAD_TABLES ? HEAD_TABLES[table as HeadTable] : undefined;
  const join = history && sql`join ${sql.id(history.revisions)} as past on past.${sql.id(history.owner)} = item.id`;
  const ofRow = local ? sql`case when item.${sql.id(local.column)} = ${sql.lit(local.value)} then 'local' end` : NULL;
  await sql`${INSERT}
    select ${sql.lit(into)}, ${sql.lit(newStamp())}, ${sql.lit(name)}, item.uuid, ${sql.lit(op)},
      ${join ? sql`past.uuid` : NULL}, ${spreads ? ofRow : sql`'local'`}
    from ${sql.id(table)} as item ${join ?? sql``}
    where item.scope_key = ${of} ${variants ? sql`and item.kind in (${sql.join(variants)})` : sql``}
    order by ${join ? sql`past.id` : sql`item.id`}`.execute(db);
}

/** Copies one scope's purges and withdrawals into the log of another. */
export async function copyRemovals(db: Db, fromKey: number, intoKey: number): Promise<void> {
  // Anyone who can write to a scope can leave a tombstone there with the UUID of another scope's row. It must not
  // erase that row after a merge, so a tombstone of a row that is alive is not copied.
  const gone = SCOPED_TABLES.map((table) => sql`not exists (select 1 from ${sql.id(table)} where uuid = past.uuid)`);
  await sql`${INSERT}
    select ${sql.lit(intoKey)}, ${sql.lit(newStamp())}, entity, uuid, op, revision_uuid, nullif(reach, 'received')
    from changes as past where scope_key = ${fromKey}
      and (op = 'withdraw' or (op = 'purge' and ${sql.join(gone, sql` and `)})) order by id`.execute(db);
}
