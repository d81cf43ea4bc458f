// Below the review role, a purge erases only what the caller alone wrote.
import type { HeadRow } from "../../store/revisions.js";
import type { ScopedRow } from "../../store/rows.js";
import { erase, withTwins } from "../erase.js";
import { isLocal, isRevised, type Kind, type RevisedKind } from "../kinds/kind.js";
import type { ScopeWrite } from "../ledger.js";
import { put } from "../revisions.js";
import { countOrRefuse, type Removal } from "./bursts.js";
import { type Caller, type Standing, standingOf, wroteAlone } from "./standing.js";

/** What a caller's purge does to one row. `counts` towards a burst. */
export interface Verdict {
  op: Removal["op"] | "keep";
  counts: boolean;
}

export async function verdictOn(write: Caller, standing: Standing, kind: Kind, row: ScopedRow): Promise<Verdict> {
  const isShared = !isLocal(kind, row);
  // On a server, even a personal memory is somebody's.
  if (!write.writer && (!isShared || standing.may("review"))) return { op: "purge", counts: false };
  const group = isRevised(kind) && kind.twins ? await withTwins(write, kind, [row]) : [row];
  const own = await wroteAlone(write, standing, kind, group);
  if (!standing.may("write")) return { op: own && !Reflect.get(row, "writer_id") ? "purge" : "keep", counts: false };
  const allowed = standing.may("review") || (kind.rightToPurge?.(row) !== "review" && (own || !kind.holdsText));
  // Erasing one's own session must work at once, however long it was.
  if (allowed) return { op: "purge", counts: !own || isRevised(kind) };
  if (!isRevised(kind)) return { op: "keep", counts: false };
  const head = row as HeadRow;
  const before = kind.versionOf(head);
  const ended = kind.retiring?.(before);
  if (kind.needsReview?.({ ...(ended ?? before), revision: head.revision + 1 }, before))
    return { op: "keep", counts: false };
  return { op: "retire", counts: ended !== undefined };
}

/** Does nothing to a row that is out of use already. */
export async function retire(write: ScopeWrite, kind: RevisedKind, head: HeadRow): Promise<void> {
  const ended = kind.retiring?.(kind.versionOf(head));
  if (ended) await put(write, kind, head, { ...ended, reason: "retire" });
}

export interface Removed {
  erased: number;
  retired: number;
  kept: number;
}

/** A person's purge of these rows, as far as their role goes. */
export async function remove<Row extends ScopedRow>(write: ScopeWrite, kind: Kind<Row>, rows: Row[]): Promise<Removed> {
  if (rows.length === 0) return { erased: 0, retired: 0, kept: 0 };
  const standing = await standingOf(write);
  const by: Record<Verdict["op"], Row[]> = { purge: [], retire: [], keep: [] };
  const removals: Removal[] = [];
  for (const row of rows) {
    const { op, counts } = await verdictOn(write, standing, kind as Kind, row);
    by[op].push(row);
    if (counts && op !== "keep") removals.push({ entity: kind.name, uuid: row.uuid, op });
  }
  await countOrRefuse(write, removals);
  const counted = { ...write, counted: true };
  for (const row of by.retire) await retire(counted, kind as Kind as RevisedKind, row as ScopedRow as HeadRow);
  return { erased: await erase(counted, kind, by.purge), retired: by.retire.length, kept: by.keep.length };
}

/** Throws where `remove` would leave the row as it is. */
export async function removeOne<Row extends ScopedRow>(write: ScopeWrite, kind: Kind<Row>, row: Row): Promise<Removed> {
  const removed = await remove(write, kind, [row]);
  if (removed.kept === 0) return removed;
  throw (await standingOf(write)).refusal(
    `purging this ${kind.name}, which is the team's,`,
    kind.holdsText ? "review" : "write",
  );
}

/** The part of a purge's result that says what was not erased. */
export function spared(results: readonly Removed[]): Partial<Omit<Removed, "erased">> {
  const [retired, kept] = (["retired", "kept"] as const).map((key) =>
    results.reduce((sum, each) => sum + each[key], 0),
  );
  return { ...(retired && { retired }), ...(kept && { kept }) };
}
