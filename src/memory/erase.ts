import { deleteTraces } from "../store/erase.js";
import { lineageOf, revisionsByUuid } from "../store/revisions.js";
import { deleteRows, idsOf, rowsById, type ScopedRow } from "../store/rows.js";
import { aliasesOf } from "../store/scopes.js";
import { requireAccess } from "./access.js";
import { isLocal, isRevised, type Kind, owns, type RevisedKind } from "./kinds/kind.js";
import type { ScopeWrite } from "./ledger.js";

/** The scope's id and its aliases. */
export async function namesOf({ db, scope }: ScopeWrite): Promise<string[]> {
  return [scope.scope_id, ...(await aliasesOf(db, scope.id))];
}

/**
 * These rows and the twins that sync has joined them with, since each holds a copy of the other's text. Joining
 * gives each of the two a revision that settles one of the other's, which is how they are found.
 */
async function withTwins<Row extends ScopedRow>(
  { db, scope }: ScopeWrite,
  kind: RevisedKind,
  rows: Row[],
): Promise<Row[]> {
  const all = new Map<number, ScopedRow>(rows.map((row) => [row.id, row]));
  for (let next: ScopedRow[] = rows; next.length > 0; ) {
    const lineage = await lineageOf(db, kind.table, idsOf(next));
    const uuids = lineage.flatMap(({ settles }) => JSON.parse(settles ?? "[]"));
    const owners = (await revisionsByUuid(db, kind.table, uuids)).flatMap(({ owner }) => (all.has(owner) ? [] : owner));
    const others = await rowsById(db, kind.table, owners);
    next = others.filter((row) => row.scope_key === scope.id && owns(kind, row));
    for (const row of next) all.set(row.id, row);
  }
  return [...all.values()] as Row[];
}

/**
 * Deletes rows of one kind with all that derives from them, and leaves their tombstones in the change log. Returns how
 * many went. If the kind `holdsText`, call `store.scrub()` after the commit.
 */
export async function erase<Row extends ScopedRow>(write: ScopeWrite, kind: Kind<Row>, named: Row[]): Promise<number> {
  if (named.length === 0) return 0;
  const { db, scope } = write;
  const rows = isRevised(kind) && kind.twins ? await withTwins(write, kind, named) : named;
  for (const row of rows) requireAccess(write.access, scope.scope_id, kind.rightToPurge?.(row) ?? "write");
  await kind.erasing?.(write, rows);
  await deleteRows(db, kind.table, idsOf(rows));
  await kind.erased?.(write, rows);
  if (kind.holdsText) await deleteTraces(db, await namesOf(write));
  await write.log(
    rows.map((row) => ({ entity: kind.name, uuid: row.uuid, op: "purge", reach: isLocal(kind, row) ? "local" : null })),
  );
  return rows.length;
}
