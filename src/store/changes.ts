import { batches, type Db } from "./store.js";

export interface Change {
  /** The kind of row: `source`, `memory`, `link` and so on. */
  entity: string;
  uuid: string;
  op: "put" | "purge";
}

export async function insertChanges(db: Db, scopeKey: number, changes: readonly Change[]): Promise<void> {
  for (const batch of batches(changes)) {
    await db
      .insertInto("changes")
      .values(batch.map((change) => ({ ...change, scope_key: scopeKey })))
      .execute();
  }
}

export const changed = (entity: string, op: Change["op"], rows: readonly { uuid: string }[]): Change[] =>
  rows.map(({ uuid }) => ({ entity, uuid, op }));
