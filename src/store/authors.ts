import type { Author } from "../model/author.js";
import { HEAD_TABLES, type HeadTable } from "./revisions.js";
import { like, type ScopedTable, uuidsOf } from "./rows.js";
import { batches, type Db } from "./store.js";

/** The columns of an `Author`, which are empty on what no team server has taken. */
export type Authored = { [Column in keyof Author]?: string | null };

/** Sets the author of rows or, where `revision_uuid` is given, of those revisions and of the heads that copy them. */
export async function setAuthor(
  db: Db,
  table: ScopedTable,
  items: readonly { uuid: string; revision_uuid?: string }[],
  author: Authored,
): Promise<void> {
  for (const batch of batches(items, 400)) {
    let heads = db.updateTable(like(table)).set(author).where("uuid", "in", uuidsOf(batch));
    const revisions = batch.flatMap(({ revision_uuid }) => revision_uuid ?? []);
    if (revisions.length > 0) {
      heads = heads.where("revision_uuid", "in", revisions);
      const history = HEAD_TABLES[table as HeadTable].revisions as "record_revisions";
      await db.updateTable(history).set(author).where("uuid", "in", revisions).execute();
    }
    await heads.execute();
  }
}

/** The rows of a table in which one of these tokens wrote something, with when it last did. */
export function rowsWrittenBy(
  db: Db,
  table: ScopedTable,
  writerIds: readonly string[],
  since: string,
): Promise<{ id: number; written_at: string }[]> {
  const history = table in HEAD_TABLES ? (HEAD_TABLES[table as HeadTable] as typeof HEAD_TABLES.records) : undefined;
  const row = history?.owner ?? "id";
  return db
    .selectFrom((history?.revisions ?? table) as "record_revisions")
    .select((each) => [each.ref(row).as("id"), each.fn.max<string>("written_at").as("written_at")])
    .where("writer_id", "in", writerIds)
    .where("written_at", ">=", since)
    .groupBy(row)
    .execute();
}
