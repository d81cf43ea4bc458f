import type { Insertable, Selectable } from "kysely";
import { inBatches, rowOfKind } from "./rows.js";
import type { Db, PublicId, Tables } from "./store.js";

export type SourceRow = Selectable<Tables["sources"]>;
export type NewSourceRow = Omit<Insertable<Tables["sources"]>, "scope_key" | "position">;

/** Takes the next `count` positions of a scope's log and returns the one before them. */
export async function reservePositions(db: Db, scopeKey: number, count: number): Promise<number> {
  const { last_position } = await db
    .updateTable("scopes")
    .set((row) => ({ last_position: row("last_position", "+", count) }))
    .where("id", "=", scopeKey)
    .returning("last_position")
    .executeTakeFirstOrThrow();
  return last_position - count;
}

export async function appendSourceRows(db: Db, scopeKey: number, rows: readonly NewSourceRow[]): Promise<SourceRow[]> {
  if (rows.length === 0) return [];
  const before = await reservePositions(db, scopeKey, rows.length);
  const placed = rows.map((row, index) => ({ ...row, scope_key: scopeKey, position: before + index + 1 }));
  const stored = await inBatches(placed, (batch) => db.insertInto("sources").values(batch).returningAll().execute());
  return stored.sort((a, b) => a.position - b.position);
}

export function sourcesBySourceId(db: Db, scopeKey: number, sourceIds: readonly string[]): Promise<SourceRow[]> {
  const query = db.selectFrom("sources").selectAll().where("scope_key", "=", scopeKey);
  return inBatches(sourceIds, (batch) => query.where("source_id", "in", batch).execute());
}

/** The two names of each of a scope's sources that has one of these. The text is not read. */
export function sourceNames(db: Db, scopeKey: number, by: "source_id" | "uuid", names: readonly string[]) {
  const query = db.selectFrom("sources").select(["source_id", "uuid"]).where("scope_key", "=", scopeKey);
  return inBatches(names, (batch) => query.where(by, "in", batch).execute());
}

export const sourceById = (db: Db, id: PublicId) => rowOfKind(db, { table: "sources" }, id);

/** A page of the log, oldest first. Like the other pages, it leaves out what is hidden. */
export function sourcesAfter(
  db: Db,
  scopeKey: number,
  position: number,
  limit: number,
  { actions = true } = {},
): Promise<SourceRow[]> {
  return db
    .selectFrom("sources")
    .selectAll()
    .where("scope_key", "=", scopeKey)
    .where("position", ">", position)
    .where("hidden_at", "is", null)
    .$if(!actions, (query) => query.where("action", "is", null))
    .orderBy("position")
    .limit(limit)
    .execute();
}

export interface SourcePage {
  limit: number;
  offset?: number;
  sessionId?: string;
  sourceId?: string;
  /** Without it, a page has conversation only, unless `sourceId` names an action. */
  actions?: boolean;
  /** By when they happened. Otherwise by when they were stored, which differs after an import or a sync. */
  byTime?: boolean;
}

/** A page of the log, newest first. */
export function latestSources(db: Db, scopeKey: number, page: SourcePage): Promise<SourceRow[]> {
  let query = db.selectFrom("sources").selectAll().where("scope_key", "=", scopeKey).where("hidden_at", "is", null);
  if (page.sessionId !== undefined) query = query.where("session_id", "=", page.sessionId);
  if (page.sourceId !== undefined) query = query.where("source_id", "=", page.sourceId);
  else if (!page.actions) query = query.where("action", "is", null);
  query = page.byTime ? query.orderBy("occurred_at", "desc").orderBy("id", "desc") : query.orderBy("position", "desc");
  return query
    .limit(page.limit)
    .offset(page.offset ?? 0)
    .execute();
}

export async function cursorPosition(db: Db, scopeKey: number, name: string): Promise<number> {
  const row = await db
    .selectFrom("cursors")
    .select("position")
    .where("scope_key", "=", scopeKey)
    .where("name", "=", name)
    .executeTakeFirst();
  return row?.position ?? 0;
}

export async function setCursorPosition(db: Db, scopeKey: number, name: string, position: number): Promise<void> {
  await db
    .insertInto("cursors")
    .values({ scope_key: scopeKey, name, position })
    .onConflict((conflict) => conflict.columns(["scope_key", "name"]).doUpdateSet({ position }))
    .execute();
}

/** A page of the sources that happened before `time`, in log order. */
export function sourcesBefore(
  db: Db,
  scopeKey: number,
  time: string,
  page: { after: number; limit: number },
): Promise<Pick<SourceRow, "id" | "position" | "source_id">[]> {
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

/** The user's latest prompts of at most `maxChars`, in any session but one. Newest first. */
export function latestShortPrompts(
  db: Db,
  scopeKey: number,
  { outside, maxChars, limit }: { outside: string; maxChars: number; limit: number },
): Promise<Pick<SourceRow, "source_id" | "content">[]> {
  return db
    .selectFrom("sources")
    .select(["source_id", "content"])
    .where("scope_key", "=", scopeKey)
    .where("author", "=", "user")
    .where("hidden_at", "is", null)
    .where("session_id", "!=", outside)
    .where((where) => where(where.fn<number>("length", ["content"]), "<=", maxChars))
    .orderBy("position", "desc")
    .limit(limit)
    .execute();
}

/** The user's latest prompts of at most `maxChars` past `position`, with the hidden ones. */
export function shortPromptsAfter(
  db: Db,
  scopeKey: number,
  position: number,
  { maxChars, limit }: { maxChars: number; limit: number },
): Promise<Pick<SourceRow, "id" | "content">[]> {
  return db
    .selectFrom("sources")
    .select(["id", "content"])
    .where("scope_key", "=", scopeKey)
    .where("position", ">", position)
    .where("author", "=", "user")
    .where((where) => where(where.fn<number>("length", ["content"]), "<=", maxChars))
    .orderBy("position", "desc")
    .limit(limit)
    .execute();
}
