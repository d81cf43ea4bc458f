// Turns a stretch of the change log into entries. This is the one place that decides what may leave a database.

import { type ChangeRow, changesIn, type LogFilter, type Position } from "../../store/changes.js";
import { revisionsByUuid, revisionsOf } from "../../store/revisions.js";
import { rowsByUuid, type ScopedRow, uuidsOf } from "../../store/rows.js";
import { batches, type Db } from "../../store/store.js";
import { isLocal, isRevised } from "../kinds/kind.js";
import { KINDS } from "../kinds/registry.js";
import type { Entry } from "./schema.js";
import { entriesOf } from "./stream.js";

/** Rows are read this many at a time, so that a page of large ones is not loaded whole only to be cut. */
const READ_AHEAD = 100;

/** How far back a memory's history is searched for the server's answer to a withdrawal. */
const RECENT_REVISIONS = 500;

export interface Outgoing {
  change: ChangeRow;
  entry: Entry;
}

export interface Page {
  outgoing: Outgoing[];
  bytes: number;
  /** Where the page stops short of the log's end. */
  cut?: Position;
}

/** The entries for these `put`s, by their `keyOf`. One whose row is gone, or must stay here, has none. */
async function loadPuts(db: Db, scopeKey: number, changes: readonly ChangeRow[]): Promise<Map<string, Entry>> {
  const loaded = new Map<string, Entry>();
  for (const kind of KINDS) {
    const puts = changes.filter(({ op, entity }) => op === "put" && entity === kind.name);
    if (puts.length === 0) continue;
    const found: ScopedRow[] = await rowsByUuid(db, kind.table, uuidsOf(puts));
    const rows = new Map(
      found.flatMap((row) => (row.scope_key !== scopeKey || isLocal(kind, row) ? [] : [[row.id, row]])),
    );
    const withheld = await kind.withheld?.(db, [...rows.values()]);
    const mayLeave = (rowId: number, revision = 0): boolean => rows.has(rowId) && !withheld?.(rowId, revision);
    const wanted = puts.flatMap(({ revision_uuid }) => revision_uuid ?? []);
    const revisions = isRevised(kind) ? await revisionsByUuid(db, kind.table, wanted) : [];
    const entries = await entriesOf(
      db,
      kind,
      [...rows.values()].filter((row) => isRevised(kind) || mayLeave(row.id)),
      revisions.filter(({ owner, revision }) => mayLeave(owner, revision)),
    );
    for (const entry of entries)
      loaded.set(keyOf(kind.name, entry.uuid, "revision" in entry ? entry.revision.uuid : null), entry);
  }
  return loaded;
}

const keyOf = (entity: string, uuid: string, revisionUuid: string | null): string =>
  `${entity} ${uuid} ${revisionUuid}`;

/**
 * The server answers a withdrawal by retiring the memory. Once that answer is here the withdrawal is not sent again,
 * or it would retire a memory that the team has restored since.
 */
async function withdrawal(db: Db, uuid: string): Promise<Entry | undefined> {
  const [row] = await rowsByUuid(db, "memories", [uuid]);
  const history = row ? await revisionsOf(db, "memories", row.id, RECENT_REVISIONS) : [];
  return history.some(({ reason }) => reason === "withdraw") ? undefined : { type: "withdrawal", uuid };
}

/** How much a page may hold. */
export type Room = { entries: number; bytes: number };

export async function readPage(db: Db, scopeKey: number, filter: LogFilter, room: Room): Promise<Page> {
  const changes = await changesIn(db, scopeKey, filter, room.entries);
  const page: Page = { outgoing: [], bytes: 0, cut: changes.length === room.entries ? changes.at(-1) : undefined };
  for (const batch of batches(changes, READ_AHEAD)) {
    const puts = await loadPuts(db, scopeKey, batch);
    for (const change of batch) {
      const { op, entity, uuid, revision_uuid } = change;
      const entry: Entry | undefined =
        op === "put"
          ? puts.get(keyOf(entity, uuid, revision_uuid))
          : op === "purge"
            ? { type: "tombstone", entity, uuid }
            : await withdrawal(db, uuid);
      if (!entry) continue;
      page.outgoing.push({ change, entry });
      page.bytes += Buffer.byteLength(JSON.stringify(entry));
      if (page.bytes >= room.bytes) return { ...page, cut: change };
    }
  }
  return page;
}
