// Turns a stretch of the change log into items. This is the one place that decides what may leave a database.
import { isLocalRecord } from "../../memory/records.js";
import { type ChangeRow, changesIn, type LogFilter, type Position } from "../../store/changes.js";
import { revisionsOf } from "../../store/memories.js";
import { batches, type Db } from "../../store/store.js";
import { lastPersonalRevisions, type RevisionTable, type RowOf, rowsById, rowsByUuid } from "../../store/sync-rows.js";
import type { Item } from "./items.js";
import { PAGE_ITEMS } from "./protocol.js";

/** Rows are read this many at a time, so that a page of large ones is not loaded whole only to be cut. */
const READ_AHEAD = 100;

export interface Outgoing {
  change: ChangeRow;
  item: Item;
}

export interface Page {
  entries: Outgoing[];
  bytes: number;
  /** Where the page stops short of the log's end. */
  cut?: Position;
}

const by = <Row, Key extends keyof Row>(key: Key, rows: readonly Row[]): Map<Row[Key] | null, Row> =>
  new Map(rows.map((row) => [row[key], row]));

function wireRevision({ uuid, revision, parent_uuid, settles, created_at, state }: RowOf<RevisionTable>) {
  return { uuid, revision, parent_uuid, settles: JSON.parse(settles ?? "[]"), created_at, state: JSON.parse(state) };
}

function wireHead({ uuid, session_id, created_at, revision_uuid }: RowOf<"memories" | "records">, of: string) {
  return { uuid, session_id, created_at, current: revision_uuid === of };
}

/** Gives the item for a `put`, or nothing when its row is gone or must stay here. */
async function loadPuts(
  db: Db,
  scopeKey: number,
  puts: readonly ChangeRow[],
): Promise<(change: ChangeRow) => Item | undefined> {
  const uuids = (column: "uuid" | "revision_uuid", ...entities: ChangeRow["entity"][]): string[] =>
    puts.flatMap((change) => (entities.includes(change.entity) ? (change[column] ?? []) : []));
  const here = <Row extends { scope_key: number }>(rows: Row[]): Row[] =>
    rows.filter((row) => row.scope_key === scopeKey);

  const memories = by("uuid", here(await rowsByUuid(db, "memories", uuids("uuid", "memory"))));
  const memoryRevisions = by("uuid", await rowsByUuid(db, "memory_revisions", uuids("revision_uuid", "memory")));
  const revised = [...memories.values()].flatMap((row) => (row.revision > 1 || row.rivals ? row.id : []));
  const personalThrough = await lastPersonalRevisions(db, revised);
  const records = by("uuid", here(await rowsByUuid(db, "records", uuids("uuid", "handoff", "candidate"))));
  const recordRevisions = by(
    "uuid",
    await rowsByUuid(db, "record_revisions", uuids("revision_uuid", "handoff", "candidate")),
  );
  const links = by("uuid", here(await rowsByUuid(db, "links", uuids("uuid", "link"))));
  const ends = by(
    "id",
    await rowsById(
      db,
      "memories",
      [...links.values()].flatMap((link) => [link.from_row, link.to_row]),
    ),
  );
  const sources = by("uuid", here(await rowsByUuid(db, "sources", uuids("uuid", "source"))));

  return ({ entity, uuid, revision_uuid }) => {
    if (entity === "memory") {
      const [head, row] = [memories.get(uuid), memoryRevisions.get(revision_uuid)];
      // A memory that is shared after being personal brings none of its past with it.
      if (!head || !row || head.personal || row.revision <= (personalThrough.get(head.id) ?? 0)) return undefined;
      return {
        kind: entity,
        ...wireHead(head, row.uuid),
        revision: { ...wireRevision(row), reason: row.reason },
      } as Item;
    }
    if (entity === "link") {
      const row = links.get(uuid);
      const [from, to] = [ends.get(row?.from_row ?? null), ends.get(row?.to_row ?? null)];
      if (!row || !from || !to || from.personal || to.personal) return undefined;
      const { type, weight, confidence, origin, reasoning, created_at } = row;
      return {
        kind: entity,
        uuid,
        from: from.uuid,
        to: to.uuid,
        type,
        weight,
        confidence,
        origin,
        reasoning,
        created_at,
      } as Item;
    }
    if (entity === "source") {
      const row = sources.get(uuid);
      if (!row) return undefined;
      const { source_id, content, session_id, author, occurred_at } = row;
      return { kind: entity, uuid, source_id, content, session_id, author, occurred_at };
    }
    const [head, row] = [records.get(uuid), recordRevisions.get(revision_uuid)];
    if (!head || !row || isLocalRecord(head)) return undefined;
    const revision = { ...wireRevision(row), status: row.status };
    return { kind: entity, ...wireHead(head, row.uuid), name: head.name, revision } as Item;
  };
}

/** Once the server's retirement has come back, that stands for the withdrawal, and a restored memory is left alone. */
async function withdrawal(db: Db, uuid: string): Promise<Item | undefined> {
  const [row] = await rowsByUuid(db, "memories", [uuid]);
  const answered = row && (await revisionsOf(db, row.id, PAGE_ITEMS)).some(({ reason }) => reason === "withdraw");
  return answered ? undefined : { kind: "withdraw", uuid };
}

export async function readPage(
  db: Db,
  scopeKey: number,
  filter: LogFilter,
  room: { items: number; bytes: number },
): Promise<Page> {
  const changes = await changesIn(db, scopeKey, filter, room.items);
  const page: Page = { entries: [], bytes: 0, cut: changes.length === room.items ? changes.at(-1) : undefined };
  for (const batch of batches(changes, READ_AHEAD)) {
    const itemOfPut = await loadPuts(
      db,
      scopeKey,
      batch.filter(({ op }) => op === "put"),
    );
    for (const change of batch) {
      const { op, entity, uuid } = change;
      const item =
        op === "put" ? itemOfPut(change) : op === "purge" ? { kind: op, entity, uuid } : await withdrawal(db, uuid);
      if (!item) continue;
      page.entries.push({ change, item });
      page.bytes += Buffer.byteLength(JSON.stringify(item));
      if (page.bytes >= room.bytes) return { ...page, cut: change };
    }
  }
  return page;
}
