import type { Selectable } from "kysely";
import type { Db, Tables } from "./store.js";

export type RecordRow = Selectable<Tables["records"]>;

/** The stored status of a record that sync has joined to its twin, which lives on in its place. Lists leave it out. */
export const JOINED = "folded";

export interface RecordFilter {
  kinds: readonly string[];
  statuses?: readonly string[];
  name?: string;
  sessionId?: string;
  /** Leaves out what "forget" has hidden. */
  visible?: boolean;
  limit: number;
  offset?: number;
}

/** Most recently changed first. */
export function recordsIn(db: Db, scopeKey: number, filter: RecordFilter): Promise<RecordRow[]> {
  let query = db.selectFrom("records").selectAll().where("scope_key", "=", scopeKey).where("kind", "in", filter.kinds);
  query = filter.statuses ? query.where("status", "in", filter.statuses) : query.where("status", "!=", JOINED);
  if (filter.visible) query = query.where("hidden_at", "is", null);
  if (filter.name !== undefined) query = query.where("name", "=", filter.name);
  if (filter.sessionId !== undefined) query = query.where("session_id", "=", filter.sessionId);
  return query
    .orderBy("updated_at", "desc")
    .orderBy("id", "desc")
    .limit(filter.limit)
    .offset(filter.offset ?? 0)
    .execute();
}

/** The checkpoints whose work began with the handoff `uuid`, the most recently changed first. */
export function checkpointsContinuing(db: Db, scopeKey: number, uuid: string): Promise<RecordRow[]> {
  return db
    .selectFrom("records")
    .selectAll()
    .where("scope_key", "=", scopeKey)
    .where("kind", "=", "checkpoint")
    .where("hidden_at", "is", null)
    .where("state", "like", `%"continues":"${uuid}"%`)
    .orderBy("updated_at", "desc")
    .orderBy("id", "desc")
    .execute();
}
