// A server lets each token remove only so much in an hour, so that a script or a mistake cannot empty a scope.
import { countRemovals, heldIn, insertRemovals, type NewRemoval } from "../../store/removals.js";
import { CortexError } from "../../system/errors.js";
import { HOUR_MS } from "../../system/time.js";
import type { ScopeWrite } from "../ledger.js";

export const REMOVALS_AN_HOUR = 25;

export type Removal = Pick<NewRemoval, "entity" | "uuid" | "op">;

export async function noteRemovals(
  write: ScopeWrite,
  removals: readonly Removal[],
  held: NewRemoval["held"],
): Promise<void> {
  const { db, scope, writer, now } = write;
  if (!writer || removals.length === 0) return;
  const waiting = new Set((held ? await heldIn(db, [scope.scope_id]) : []).map(({ op, uuid }) => op + uuid));
  const rows = removals.flatMap(({ entity, uuid, op }) =>
    waiting.has(op + uuid) ? [] : { scope_id: scope.scope_id, entity, uuid, op, held, ...writer, written_at: now },
  );
  await insertRemovals(db, rows);
}

/** Whether this many more would take the caller past the limit. An admin has none, nor has a laptop. */
export async function isBurst({ db, scope, access, writer }: ScopeWrite, count: number): Promise<boolean> {
  if (!writer || count === 0 || access(scope.scope_id, "admin")) return false;
  const since = new Date(Date.now() - HOUR_MS).toISOString();
  return count + (await countRemovals(db, writer.writer_id, since)) > REMOVALS_AN_HOUR;
}

/** For a request straight to the server, whose caller can be told at once. */
export async function countOrRefuse(write: ScopeWrite, removals: readonly Removal[]): Promise<void> {
  if (write.counted) return;
  if (await isBurst(write, removals.length))
    throw new CortexError("forbidden", `more than ${REMOVALS_AN_HOUR} removals in an hour need the admin role`);
  await noteRemovals(write, removals, null);
}
