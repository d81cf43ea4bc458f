// A conflict is a row whose head has a rival that says something else. Settling it is a revision like any other.

import { isDeepStrictEqual } from "node:util";
import type { z } from "zod";
import { type Conflict, type ConflictSubject, type ConflictVersion, settlementSchema } from "../model/conflict.js";
import { contestedIn, type HeadRow, type RevisionRow, revisionsByUuid } from "../store/revisions.js";
import { type Db, type PublicId, publicId } from "../store/store.js";
import { CortexError } from "../system/errors.js";
import { validate } from "../system/validate.js";
import { writtenBy } from "./authors.js";
import { rivalsOf } from "./heads.js";
import { type Target, writeRow } from "./ids.js";
import { finderOf, type RevisedKind } from "./kinds/kind.js";
import { REVISED_KINDS } from "./kinds/registry.js";
import type { Ledger } from "./ledger.js";
import { put } from "./revisions.js";
import { scopesFor } from "./scopes.js";

const isFilled = (value: unknown): boolean =>
  Array.isArray(value) ? value.length > 0 : value !== "" && value !== false;

function toVersion(head: HeadRow, row: RevisionRow): ConflictVersion {
  const { uuid, revision, created_at } = row;
  const state = JSON.parse(row.state);
  const { retired, ...shown } = state;
  const text = Object.entries(shown)
    .filter(([, value]) => isFilled(value))
    .map(
      ([name, value]) =>
        `${name}: ${typeof value === "string" ? value : JSON.stringify(value, (key, each) => (key === "anchor" ? undefined : each))}`,
    )
    .join("\n");
  const status = row.status ?? (retired ? "retired" : "active");
  return { uuid, revision, current: uuid === head.revision_uuid, status, created_at, ...writtenBy(row), state, text };
}

async function versionsOf(db: Db, { table }: RevisedKind, head: HeadRow): Promise<ConflictVersion[]> {
  const uuids = [head.revision_uuid, ...rivalsOf(head)];
  const rows = await revisionsByUuid(db, table, uuids);
  return rows.sort((a, b) => uuids.indexOf(a.uuid) - uuids.indexOf(b.uuid)).map((row) => toVersion(head, row));
}

function subjectOf({ store }: Ledger, kind: RevisedKind, scope_id: string, head: HeadRow): ConflictSubject {
  return { id: head.uuid, kind: kind.name, item_id: publicId(store, head), scope_id };
}

/** From one scope, or from all that the caller may read. Memories come last, since there may be many. */
export function listConflicts(ledger: Ledger, scopeId: string | undefined, limit = 100): Promise<Conflict[]> {
  return ledger.store.read(async (db) => {
    const names = new Map((await scopesFor(ledger, db, scopeId)).map((scope) => [scope.id, scope.scope_id]));
    const conflicts: Conflict[] = [];
    for (const kind of REVISED_KINDS.toReversed()) {
      for (const head of await contestedIn(db, kind, [...names.keys()], limit - conflicts.length)) {
        const subject = subjectOf(ledger, kind, names.get(head.scope_key) as string, head);
        conflicts.push({ ...subject, title: kind.title(head), versions: await versionsOf(db, kind, head) });
      }
    }
    return conflicts;
  });
}

/** Each table numbers its rows by itself, so only a UUID names a conflict. */
async function headByUuid(db: Db, id: PublicId) {
  for (const kind of typeof id === "string" ? REVISED_KINDS : []) {
    const head = await finderOf(kind)(db, id);
    if (head) return { kind, head, scope_key: head.scope_key };
  }
  return undefined;
}

/** The result is checked and redacted as a teammate's revision is, since it holds stored text beside new text. */
function combine(kind: RevisedKind, kept: ConflictVersion, versions: ConflictVersion[], changes: object): object {
  if (kind.name === "candidate")
    throw new CortexError("validation", "a candidate's versions cannot be combined; keep one of them");
  const stray = Object.keys(changes).find((name) => versions.every(({ state }) => !(name in state)));
  if (stray) throw new CortexError("validation", `this ${kind.name} has no ${stray}`);
  const state = { ...kept.state };
  for (const [name, list] of versions.flatMap((version) => Object.entries(version.state))) {
    const own = (state[name] ?? []) as unknown[];
    if (Array.isArray(list)) state[name] = [...own, ...list.filter((a) => !own.some((b) => isDeepStrictEqual(a, b)))];
  }
  return validate(kind.state.synced, { ...state, ...changes });
}

/** Makes one version the head, on top of them all. The others stay in the history. */
export function settleConflict(
  ledger: Ledger,
  target: Target,
  input: z.input<typeof settlementSchema>,
): Promise<ConflictSubject & { revision: number }> {
  const { keep, seen, combined } = validate(settlementSchema, input);
  return writeRow(ledger, "conflict", target, headByUuid, async (write, { kind, head }) => {
    if (!head.contested) {
      throw new CortexError("conflict", `this ${kind.name} has no conflict; it may have been settled meanwhile`);
    }
    const versions = await versionsOf(write.db, kind, head);
    const kept = versions.find(({ uuid }) => uuid === keep);
    if (!kept || versions.some(({ uuid }) => seen && !seen.includes(uuid))) {
      const message = "those are not the conflict's versions now; read it and try again";
      throw new CortexError("conflict", message, { versions });
    }
    const status = kind.statuses && kept.status;
    const state = combined ? combine(kind, kept, versions, combined) : kept.state;
    const { revision } = await put(write, kind, head, { state, status, reason: "settle" });
    return { ...subjectOf(ledger, kind, write.scope.scope_id, head), revision };
  });
}
