// What one token did, and taking that back. An undo adds revisions, so it can itself be undone.
import { isDeepStrictEqual } from "node:util";
import type { TokenChange } from "../../model/team.js";
import { type Authored, rowsWrittenBy } from "../../store/authors.js";
import { JOINED } from "../../store/records.js";
import { deleteRemovals, removalsBy } from "../../store/removals.js";
import { type HeadRow, revisionsOf } from "../../store/revisions.js";
import { idsOf, rowsById, rowsByUuid, type ScopedRow } from "../../store/rows.js";
import type { Db } from "../../store/store.js";
import { everyScope } from "../../store/sync-state.js";
import { RESENT } from "../authors.js";
import { erase } from "../erase.js";
import { isRevised, type Kind, owns, type Version } from "../kinds/kind.js";
import { KINDS } from "../kinds/registry.js";
import type { Ledger } from "../ledger.js";
import { put, versionIn } from "../revisions.js";
import { titleOf } from "./held.js";

const MAX_HISTORY = 10_000;

/** A token, from a time on. What it resent after a restore counts too, since only its word says who wrote that. */
export interface Suspect {
  id: string;
  since?: string;
}

const namesOf = ({ id }: Suspect): string[] => [id, RESENT + id];

type Plan = Pick<TokenChange, "did" | "undo"> & { version?: Version };

async function planFor(db: Db, suspect: Suspect, kind: Kind, row: ScopedRow): Promise<Plan> {
  if (!isRevised(kind)) return { did: "created", undo: kind.holdsText ? "none" : "unlink" };
  const isTheirs = ({ writer_id, written_at }: Authored): boolean =>
    namesOf(suspect).includes(writer_id ?? "") && (written_at ?? "") >= (suspect.since ?? "");
  const head = row as HeadRow;
  const history = await revisionsOf(db, kind.table, head.id, MAX_HISTORY);
  const [last, base] = [history.find(isTheirs), history.find((each) => !isTheirs(each))];
  const isFirst = history.every(isTheirs) || history.some((each) => isTheirs(each) && each.revision === 1);
  const did = last && kind.isRetired?.(versionIn(last)) ? "retired" : isFirst ? "created" : "edited";
  const now = kind.versionOf(head);
  if (!isTheirs(head) || now.status === JOINED) return { did, undo: "none" };
  const version = base ? versionIn(base) : kind.retiring?.(now);
  if (!version || (version.status === now.status && isDeepStrictEqual(version.state, now.state)))
    return { did, undo: "none" };
  return { did, undo: base ? "revert" : "retire", version };
}

/** Newest first, in the scopes of which the caller is an admin. */
export function changesBy(ledger: Ledger, suspect: Suspect): Promise<TokenChange[]> {
  const { since = "" } = suspect;
  return ledger.store.read(async (db) => {
    const scopes = new Map((await everyScope(db)).map(({ id, scope_id }) => [id, scope_id]));
    const changes: TokenChange[] = [];
    for (const kind of KINDS) {
      const times = new Map(
        (await rowsWrittenBy(db, kind.table, namesOf(suspect), since)).map((row) => [row.id, row.written_at]),
      );
      const rows: ScopedRow[] = await rowsById(db, kind.table, [...times.keys()]);
      for (const row of rows.filter((each) => owns(kind, each))) {
        const { did, undo } = await planFor(db, suspect, kind, row);
        const [scope_id, time] = [scopes.get(row.scope_key), times.get(row.id)] as [string, string];
        changes.push({ scope_id, kind: kind.name, uuid: row.uuid, title: titleOf(kind, row), time, did, undo });
      }
    }
    for (const { scope_id, entity: kind, uuid, op, held, written_at: time } of await removalsBy(db, suspect.id)) {
      if (op === "purge" && !held && time >= since)
        changes.push({ scope_id, kind, uuid, title: "", time, did: "purged", undo: "none" });
    }
    return changes
      .filter(({ scope_id }) => ledger.access(scope_id, "admin"))
      .sort((a, b) => b.time.localeCompare(a.time));
  });
}

/** Also drops the token's removals that are held. Returns its changes, each with what was done about it. */
export async function undoChangesBy(ledger: Ledger, suspect: Suspect): Promise<TokenChange[]> {
  const changes = await changesBy(ledger, suspect);
  const due = changes.filter(({ undo }) => undo !== "none");
  for (const scopeId of new Set(due.map(({ scope_id }) => scope_id))) {
    await ledger.write(
      scopeId,
      async (write) => {
        for (const kind of KINDS) {
          for (const change of due.filter((each) => each.scope_id === scopeId && each.kind === kind.name)) {
            // Read again under the lock: someone may have edited it since.
            const [row]: ScopedRow[] = await rowsByUuid(write.db, kind.table, [change.uuid]);
            const plan = row && (await planFor(write.db, suspect, kind, row));
            change.undo = plan?.undo ?? "none";
            if (row && plan?.undo === "unlink") await erase(write, kind, [row]);
            if (plan?.version && isRevised(kind))
              await put(write, kind, row as HeadRow, { ...plan.version, reason: "undo" });
          }
        }
      },
      "admin",
    );
  }
  await ledger.store.write(async (db) => {
    const held = (await removalsBy(db, suspect.id)).filter(
      (each) => each.held === "burst" && each.written_at >= (suspect.since ?? ""),
    );
    await deleteRemovals(db, idsOf(held.filter(({ scope_id }) => ledger.access(scope_id, "admin"))));
  });
  return changes;
}
