// The two ways in which a revision is stored, for every kind: `put` makes one here, and `replicate` takes in those
// that were made elsewhere.

import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import type { Right } from "../model/rights.js";
import type { Change } from "../store/changes.js";
import type { HeadRow, NewRevision } from "../store/revisions.js";
import { insertHeads, insertRevisions, lineageOf, revisionsByUuid } from "../store/revisions.js";
import { rowsByUuid, updateRow, uuidsOf } from "../store/rows.js";
import { CortexError } from "../system/errors.js";
import { authorColumns, authorOf } from "./authors.js";
import { elect, follow, leavesOf, rivalsOf, type Weigh } from "./heads.js";
import { type Target, writeRow } from "./ids.js";
import { finderOf, isLocal, type RevisedKind, type Version } from "./kinds/kind.js";
import type { Ledger, ScopeWrite } from "./ledger.js";
import { countOrRefuse } from "./team/bursts.js";
import { requireRole, standingOf, wroteAlone } from "./team/standing.js";

/**
 * Why a memory's revision was made. `settle` ends a conflict. The server makes `fold` when it joins two twins, and
 * `withdraw` when it retires a memory that someone has made personal. `undo` is an admin's answer to what a token did.
 */
export const REVISION_REASONS = [
  "create",
  "update",
  "topic_key_upsert",
  "retire",
  "restore",
  "settle",
  "fold",
  "withdraw",
  "undo",
] as const;
export type RevisionReason = (typeof REVISION_REASONS)[number];

/** The columns that are set when a row is made. Only a record has `kind` and `name`. */
export type Birth = Pick<HeadRow, "uuid" | "session_id" | "created_at"> & { kind?: string; name?: string };

type Content = Pick<NewRevision, "state" | "status">;

export const contentOf = ({ status, state }: Version<unknown>): Content => ({ status, state: JSON.stringify(state) });
export const versionIn = ({ status, state }: Content): Version => ({ status, state: JSON.parse(state) });

const weigher =
  (kind: RevisedKind): Weigh<Content> =>
  (content) => {
    const version = versionIn(content);
    return { rank: kind.rank(version), says: version };
  };

/** The columns of a head that is a copy of this revision. */
export const headColumns = (kind: RevisedKind, revision: NewRevision): object => ({
  ...kind.columns(versionIn(revision), revision.created_at),
  revision: revision.revision,
  revision_uuid: revision.uuid,
  updated_at: revision.created_at,
  ...authorColumns(revision),
});

const changeOf = (kind: RevisedKind, row: HeadRow, revision_uuid: string): Change[] =>
  isLocal(kind, row) ? [] : [{ entity: kind.name, uuid: row.uuid, op: "put", revision_uuid }];

/**
 * Adds a revision: the first of a new row, or the next of the row whose head is given. Returns the head, which is the
 * same object if the revision would have changed nothing. With the reason `settle`, it also ends the row's conflict.
 */
export async function put<State extends object, Row extends HeadRow>(
  write: ScopeWrite,
  kind: RevisedKind<State, Row>,
  to: NoInfer<Row> | Partial<Birth>,
  next: Version<State> & { reason?: RevisionReason },
): Promise<Row> {
  const { db, now } = write;
  const head = "id" in to ? to : undefined;
  const { reason = head ? "update" : "create" } = next;
  const [content, weigh] = [contentOf(next), weigher(kind)];
  const before = head && kind.versionOf(head);
  const current = head && before && { ...contentOf(before), revision: head.revision };
  if (head && current && reason !== "settle" && isDeepStrictEqual(weigh(current), weigh(content))) return head;

  const isShared = !isLocal(kind, head ?? { ...to, ...kind.columns(next, now) });
  if (isShared || write.writer) await requireRole(write, kind, head, next);
  if (write.writer && head && before && kind.isRetired?.(next) && !kind.isRetired(before)) {
    // A program that keeps its own items on the server retires them all day.
    if (!(await wroteAlone(write, await standingOf(write), kind, [head])))
      await countOrRefuse(write, [{ entity: kind.name, uuid: head.uuid, op: "retire" }]);
  }
  const parent = head && ((await kind.editing?.(write, head, next)) ?? head);
  const rivals = await revisionsByUuid(db, kind.table, rivalsOf(parent));
  const { revision, settles, ...rivalry } = follow<Content>(current, rivals, content, weigh, reason === "settle");
  const parent_uuid = parent?.revision_uuid ?? null;
  // V8 is slow to add fields to an object that starts with a spread, so here the spreads come last.
  const made = {
    uuid: randomUUID(),
    revision,
    parent_uuid,
    settles,
    reason,
    created_at: now,
    ...content,
    ...authorOf(write),
  };
  const columns = Object.assign(headColumns(kind, made), rivalry);
  const { uuid = randomUUID(), session_id = "", created_at = now, ...birth } = to;
  const [row] = parent
    ? [await updateRow(db, kind.table, parent, columns)]
    : await insertNew<Row>(write, kind, [{ uuid, session_id, created_at, ...birth, ...columns }]);
  const after = row as Row;
  await insertRevisions(db, kind.table, [{ owner: after.id, ...made }]);
  await write.log(changeOf(kind, after, made.uuid));
  await kind.moved?.(write, [{ before: parent, after }]);
  await kind.propagate?.(write, after);
  return after;
}

async function insertNew<Row extends HeadRow>(write: ScopeWrite, kind: RevisedKind, heads: Birth[]): Promise<Row[]> {
  const rows = heads.map((head) => ({ ...head, scope_key: write.scope.id }));
  const ids = await insertHeads(write.db, kind.table, rows);
  return rows.map((row) => ({ id: ids.get(row.uuid), ...row }) as HeadRow as Row);
}

function elected(kind: RevisedKind, leaves: readonly NewRevision[]): object {
  const { head, ...rivalry } = elect<NewRevision>(leaves, weigher(kind));
  return { ...headColumns(kind, head), ...rivalry };
}

/** Brings a head in line with the revisions that its row has now. */
export async function electAgain({ db }: ScopeWrite, kind: RevisedKind, head: HeadRow): Promise<HeadRow> {
  const leaves = uuidsOf(leavesOf(await lineageOf(db, kind.table, [head.id])));
  return updateRow(db, kind.table, head, elected(kind, await revisionsByUuid(db, kind.table, leaves)));
}

/** A revision with the row that it is `of`. */
export type ForeignRevision = NewRevision & { of: Birth };

/**
 * Stores revisions that another replica made, or that an export holds: each once, in any order. Each row's head is
 * then elected again. The caller has validated them and left out what was purged. Returns the heads that got one.
 */
export async function replicate(
  write: ScopeWrite,
  kind: RevisedKind,
  revisions: readonly ForeignRevision[],
): Promise<{ added: number; heads: HeadRow[] }> {
  const { db, scope } = write;
  const unknown = new Map(revisions.map((revision) => [revision.uuid, revision]));
  for (const { uuid } of await revisionsByUuid(db, kind.table, [...unknown.keys()])) unknown.delete(uuid);
  const fresh = [...unknown.values()];
  const newRows = new Map<string, [ForeignRevision, ...ForeignRevision[]]>();
  for (const each of fresh) if (!newRows.get(each.of.uuid)?.push(each)) newRows.set(each.of.uuid, [each]);
  const existing: HeadRow[] = await rowsByUuid(db, kind.table, [...newRows.keys()]);
  for (const { uuid, scope_key } of existing) {
    if (scope_key !== scope.id) throw new CortexError("conflict", `${uuid} belongs to another scope`);
    newRows.delete(uuid);
  }

  const births = [...newRows.values()].map((group) => ({ ...group[0].of, ...elected(kind, leavesOf(group)) }));
  const moves: { before?: HeadRow; after: HeadRow }[] = (await insertNew(write, kind, births)).map((after) => ({
    after,
  }));
  const heads = new Map([...moves.map(({ after }) => after), ...existing].map((row) => [row.uuid, row]));
  const headOf = ({ uuid }: Birth): HeadRow => heads.get(uuid) as HeadRow;
  await insertRevisions(
    db,
    kind.table,
    fresh.map(({ of, ...revision }) => ({ ...revision, owner: headOf(of).id })),
  );
  for (const before of existing) {
    const after = await electAgain(write, kind, before);
    heads.set(after.uuid, after);
    if (after.revision_uuid !== before.revision_uuid) moves.push({ before, after });
  }
  await write.log(fresh.flatMap(({ of, uuid }) => changeOf(kind, headOf(of), uuid)));
  await kind.moved?.(write, moves);
  return { added: fresh.length, heads: [...heads.values()] };
}

/** Throws a conflict that carries the current row, unless it is at the `expected` revision. A missing row is at 0. */
export function checkRevision(kind: RevisedKind, write: ScopeWrite, row: HeadRow | undefined, expected?: number): void {
  const revision = row?.revision ?? 0;
  if (expected === undefined || expected === revision) return;
  const message = `the ${kind.name} is at revision ${revision}, not ${expected}; read it and try again`;
  throw new CortexError("conflict", message, { current: row && kind.view(write.store, write.scope.scope_id, row) });
}

/** Runs `change` on a row's head inside a write to its scope, and shows the head that it returns. */
export function changeRow<Row extends HeadRow, View>(
  kind: RevisedKind<object, Row, View>,
  ledger: Ledger,
  target: Target,
  { expected, right }: { expected?: number; right?: Right },
  change: (write: ScopeWrite, row: Row) => Promise<Row>,
): Promise<View> {
  const work = async (write: ScopeWrite, row: Row): Promise<View> => {
    checkRevision(kind, write, row, expected);
    return kind.view(write.store, write.scope.scope_id, await change(write, row));
  };
  return writeRow(ledger, kind.name, target, finderOf(kind), work, right);
}
