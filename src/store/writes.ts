import type { Db } from "./store.js";

/** Ids are never reused, so their sum only grows. A personal memory or a checkpoint adds a revision, but no change. */
export async function countWrites(db: Db): Promise<number> {
  let writes = 0;
  for (const table of ["changes", "memory_revisions", "record_revisions"] as const) {
    const query = db.selectFrom(table).select((row) => row.fn.max<number | null>("id").as("last"));
    writes += (await query.executeTakeFirstOrThrow()).last ?? 0;
  }
  return writes;
}
