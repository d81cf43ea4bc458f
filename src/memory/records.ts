// What handoffs and candidates share: immutable revisions under a head that moves by compare-and-swap.
import { randomUUID } from "node:crypto";
import type { RecordHead } from "../model/fields.js";
import type { Change } from "../store/changes.js";
import {
  insertRecord,
  insertRecordRevision,
  type RecordFilter,
  type RecordRow,
  recordById,
  recordRevisionsOf,
  recordsIn,
  updateRecordHead,
} from "../store/records.js";
import { type Db, type PublicId, publicId, type Store } from "../store/store.js";
import { rowsByUuid } from "../store/sync-rows.js";
import { CortexError } from "../system/errors.js";
import type { Right } from "./access.js";
import { follow, rivalsOf, weighRecord } from "./heads.js";
import { locate, type Target, writeRow } from "./ids.js";
import type { Ledger, ScopeWrite } from "./ledger.js";

/** One family of records, and how a row of it is shown. */
export interface Family<View> {
  what: string;
  kinds: readonly string[];
  view(head: RecordHead, row: RecordRow): View;
}

export function viewOf<View>(family: Family<View>, store: Store, scope_id: string, row: RecordRow): View {
  const { uuid, revision, created_at, updated_at } = row;
  return family.view({ id: publicId(store, row), uuid, scope_id, revision, created_at, updated_at }, row);
}

export const finderOf =
  ({ kinds }: Family<unknown>) =>
  async (db: Db, id: PublicId): Promise<RecordRow | undefined> => {
    const row = await recordById(db, id);
    return row && kinds.includes(row.kind) ? row : undefined;
  };

/** A checkpoint quotes the user's prompts, which leave the machine only by opt-in. */
export const isLocalRecord = ({ kind }: Pick<RecordRow, "kind">): boolean => kind === "checkpoint";

/** A record's name in the change log, which decides the right that it takes to purge it. */
export const entityOf = ({ kind }: Pick<RecordRow, "kind">): Change["entity"] =>
  kind === "handoff" ? "handoff" : "candidate";

/**
 * Adds a revision: the first of a new record, or the next of the one whose head is given.
 * With `settle`, it also ends the record's conflict.
 */
export async function putRecord(
  write: ScopeWrite,
  to: RecordRow | Pick<RecordRow, "kind" | "name" | "session_id">,
  status: string,
  fields: object,
  { settle = false } = {},
): Promise<RecordRow> {
  const { db, now, scope } = write;
  const parent = "id" in to ? to : undefined;
  const state = JSON.stringify(fields);
  if (!settle && parent?.status === status && parent.state === state) return parent;
  const rivals = await rowsByUuid(db, "record_revisions", rivalsOf(parent));
  const { settles, ...place } = follow(parent, rivals, { status, state }, weighRecord, settle);
  const head = { ...place, status, state, revision_uuid: randomUUID(), updated_at: now };
  const row = parent
    ? await updateRecordHead(db, parent.id, head)
    : await insertRecord(db, { ...to, ...head, uuid: randomUUID(), scope_key: scope.id, created_at: now });
  const { uuid, revision, revision_uuid } = row;
  await insertRecordRevision(db, {
    uuid: revision_uuid,
    record_row: row.id,
    revision,
    parent_uuid: parent?.revision_uuid ?? null,
    settles,
    status,
    state,
    created_at: now,
  });
  if (!isLocalRecord(row)) await write.log([{ entity: entityOf(row), uuid, op: "put", revision_uuid }]);
  return row;
}

/** Revision 0 stands for a record that does not exist yet. */
export function checkRevision(
  family: Family<unknown>,
  write: ScopeWrite,
  row: RecordRow | undefined,
  expected?: number,
): void {
  const revision = row?.revision ?? 0;
  if (expected === undefined || expected === revision) return;
  const current = row && viewOf(family, write.store, write.scope.scope_id, row);
  throw new CortexError(
    "conflict",
    `the ${family.what} is at revision ${revision}, not ${expected}; read it and try again`,
    { current },
  );
}

export function changeRecord<View>(
  family: Family<View>,
  ledger: Ledger,
  target: Target,
  { expected, right }: { expected?: number; right?: Right },
  change: (write: ScopeWrite, row: RecordRow) => Promise<RecordRow>,
): Promise<View> {
  const work = async (write: ScopeWrite, row: RecordRow): Promise<View> => {
    checkRevision(family, write, row, expected);
    return viewOf(family, write.store, write.scope.scope_id, await change(write, row));
  };
  return writeRow(ledger, family.what, target, finderOf(family), work, right);
}

/** A record as it is now, with what it was at each revision, newest first. */
export function readRecord<View>(
  family: Family<View>,
  ledger: Ledger,
  target: Target,
): Promise<View & { history: View[] }> {
  return ledger.store.read(async (db) => {
    const { row, scope } = await locate(ledger, db, family.what, target, finderOf(family));
    const view = (each: RecordRow): View => viewOf(family, ledger.store, scope.scope_id, each);
    const revisions = await recordRevisionsOf(db, row.id, 100);
    const history = revisions.map(({ revision, status, state, created_at }) =>
      view({ ...row, revision, status, state, updated_at: created_at }),
    );
    return { ...view(row), history };
  });
}

export function listRecords<View>(
  family: Family<View>,
  ledger: Ledger,
  scopeId: string,
  filter: Partial<RecordFilter>,
): Promise<View[]> {
  return ledger.read(scopeId, async (db, scope) => {
    if (!scope) return [];
    const rows = await recordsIn(db, scope.id, {
      ...filter,
      kinds: filter.kinds ?? family.kinds,
      limit: filter.limit ?? 100,
    });
    return rows.map((row) => viewOf(family, ledger.store, scope.scope_id, row));
  });
}
