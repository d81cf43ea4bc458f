// The removals that wait for an admin.
import type { HeldDecision, HeldRemoval } from "../../model/team.js";
import { deleteRemovals, heldIn, type RemovalRow } from "../../store/removals.js";
import type { HeadRow } from "../../store/revisions.js";
import { idsOf, rowsByUuid, type ScopedRow, uuidsOf } from "../../store/rows.js";
import { aliasesOf, type ScopeRow } from "../../store/scopes.js";
import type { Db } from "../../store/store.js";
import { oneLine } from "../../text/clip.js";
import { erase } from "../erase.js";
import { isRevised, type Kind } from "../kinds/kind.js";
import { KINDS } from "../kinds/registry.js";
import type { Ledger } from "../ledger.js";
import { requireKnownScope } from "../scopes.js";
import { retire } from "./purge.js";

export const titleOf = (kind: Kind, row: ScopedRow): string =>
  oneLine(isRevised(kind) ? kind.title(row as HeadRow) : (Reflect.get(row, "content") ?? ""), 120);

const waitingIn = async (db: Db, scope: ScopeRow): Promise<RemovalRow[]> =>
  heldIn(db, [scope.scope_id, ...(await aliasesOf(db, scope.id))]);

async function rowsOf(db: Db, scope: ScopeRow, kind: Kind, removals: readonly RemovalRow[]): Promise<ScopedRow[]> {
  const rows: ScopedRow[] = await rowsByUuid(
    db,
    kind.table,
    uuidsOf(removals.filter(({ entity }) => entity === kind.name)),
  );
  return rows.filter((row) => row.scope_key === scope.id);
}

/** Oldest first. */
export function listHeld(ledger: Ledger, scopeId: string): Promise<HeldRemoval[]> {
  return ledger.store.read(async (db) => {
    const scope = await ledger.find(db, scopeId, "admin");
    if (!scope) return [];
    const waiting = await waitingIn(db, scope);
    const titles = new Map<string, string>();
    for (const kind of KINDS)
      for (const row of await rowsOf(db, scope, kind, waiting)) titles.set(row.uuid, titleOf(kind, row));
    return waiting.map(({ entity: kind, uuid, op, held, written_by, written_at: time }) => {
      const reason = held as HeldRemoval["reason"];
      return { scope_id: scope.scope_id, kind, uuid, title: titles.get(uuid) ?? "", time, op, reason, written_by };
    });
  });
}

/** Carries out, or drops, the held removals of these rows. */
export async function decideHeld(
  ledger: Ledger,
  scopeId: string,
  { action, uuids }: HeldDecision,
): Promise<{ count: number }> {
  await ledger.store.read((db) => requireKnownScope(ledger, db, scopeId, "admin"));
  const named = new Set(uuids);
  return ledger.write(
    scopeId,
    async (write) => {
      const { db, scope } = write;
      const chosen = (await waitingIn(db, scope)).filter(({ uuid }) => named.has(uuid));
      for (const kind of action === "release" ? KINDS.toReversed() : []) {
        const rowsTo = (op: string) =>
          rowsOf(
            db,
            scope,
            kind,
            chosen.filter((each) => each.op === op),
          );
        await erase(write, kind, await rowsTo("purge"));
        if (isRevised(kind)) for (const head of await rowsTo("retire")) await retire(write, kind, head as HeadRow);
      }
      await deleteRemovals(db, idsOf(chosen));
      return { count: chosen.length };
    },
    "admin",
  );
}
