import { statesOf } from "../store/erase.js";
import { lineageOf, revisionsByUuid } from "../store/revisions.js";
import { deleteRows, idsOf, rowsById, type ScopedRow } from "../store/rows.js";
import { aliasesOf } from "../store/scopes.js";
import { noteWipeDue } from "../store/wipes.js";
import { proseIn, Quotes } from "../text/quotes.js";
import { requireAccess } from "./access.js";
import { isLocal, isRevised, type Kind, owns, type RevisedKind } from "./kinds/kind.js";
import type { ScopeWrite } from "./ledger.js";
import { rememberPurged, stateDigest } from "./purged-texts.js";
import { eraseQuotes } from "./residue.js";

/** The scope's id and its aliases. */
export async function namesOf({ db, scope }: ScopeWrite): Promise<string[]> {
  return [scope.scope_id, ...(await aliasesOf(db, scope.id))];
}

/**
 * These rows and the twins that sync has joined them with, since each holds a copy of the other's text. Joining
 * gives each of the two a revision that settles one of the other's, which is how they are found.
 */
export async function withTwins<Row extends ScopedRow>(
  { db, scope }: Pick<ScopeWrite, "db" | "scope">,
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

/** Notes what the rows say or have said: for imports to leave out, and in `quotes`. */
export async function noteTexts<Row extends ScopedRow>(
  write: ScopeWrite,
  kind: Kind<Row>,
  rows: Row[],
  quotes?: Quotes,
): Promise<void> {
  await kind.noteTexts?.(write, rows, quotes);
  if (!isRevised(kind)) return;
  const digests: string[] = [];
  for (const revision of await statesOf(write.db, kind.table, idsOf(rows))) {
    const state = JSON.parse(revision.state);
    digests.push(stateDigest(kind.name, state, revision.created_at));
    for (const text of proseIn(state)) quotes?.add(text);
  }
  await rememberPurged(write, digests);
}

/** Has the files wiped, by the caller's `wipe` or else by whichever process comes next. */
export async function owesWipe({ db, store }: ScopeWrite): Promise<void> {
  if (store.tenant === "") await noteWipeDue(db);
}

/**
 * Deletes rows of one kind with all that derives from them, and leaves their tombstones in the change log. Returns how
 * many went. If the kind `holdsText`, call `wipe` after the commit.
 */
export async function erase<Row extends ScopedRow>(
  write: ScopeWrite,
  kind: Kind<Row>,
  named: Row[],
  { twins = true } = {},
): Promise<number> {
  if (named.length === 0) return 0;
  const { db, scope } = write;
  const rows = twins && isRevised(kind) && kind.twins ? await withTwins(write, kind, named) : named;
  for (const row of rows) requireAccess(write.access, scope.scope_id, kind.rightToPurge?.(row) ?? "write");
  const quotes = new Quotes();
  await noteTexts(write, kind, rows, quotes);
  await kind.erasing?.(write, rows, quotes);
  await deleteRows(db, kind.table, idsOf(rows));
  await kind.erased?.(write, rows);
  await eraseQuotes(write, quotes);
  if (kind.holdsText) await owesWipe(write);
  await write.log(
    rows.map((row) => ({ entity: kind.name, uuid: row.uuid, op: "purge", reach: isLocal(kind, row) ? "local" : null })),
  );
  return rows.length;
}
