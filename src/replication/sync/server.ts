// The server's half. It keeps nothing about its clients: each request brings its own cursors.
import type { Access, Right } from "../../memory/access.js";
import type { Ledger } from "../../memory/ledger.js";
import { RIGHTS } from "../../model/server.js";
import { scopeMatcher } from "../../scope/glob.js";
import { hasChange, logHeads, type Position } from "../../store/changes.js";
import type { Db } from "../../store/store.js";
import { everyScope } from "../../store/sync-state.js";
import { receive } from "./incoming/receive.js";
import { readPage } from "./outgoing.js";
import {
  markOf,
  PAGE_BYTES,
  PAGE_ITEMS,
  type Pull,
  type Pulled,
  type PulledScope,
  type Push,
  type Pushed,
  positionOf,
} from "./protocol.js";

const highestRight = (access: Access, scopeId: string): Right | null =>
  RIGHTS.findLast((right) => access(scopeId, right)) ?? null;

/** A log that still has the witness has everything before it too. */
async function isLost(
  db: Db,
  scopeKey: number | undefined,
  head: Position | undefined,
  witness?: string | null,
): Promise<boolean> {
  if (!witness || witness === markOf(head)) return false;
  return scopeKey === undefined || !(await hasChange(db, scopeKey, positionOf(witness)));
}

/** One page of what is new, over every scope that matches, from one snapshot. */
export function servePull(ledger: Ledger, { globs, sources, cursors, limit = PAGE_ITEMS }: Pull): Promise<Pulled> {
  const matches = scopeMatcher(globs);
  const asked = new Map(cursors.map((cursor) => [cursor.scope_id, cursor]));
  return ledger.store.read(async (db) => {
    const readable = (await everyScope(db)).filter(({ scope_id }) => ledger.access(scope_id, "read"));
    const names = new Map(readable.map(({ id, scope_id }) => [id, scope_id]));
    const wanted = new Map(readable.flatMap((row) => (matches(row.scope_id) ? [[row.scope_id, row]] : [])));
    const heads = await logHeads(
      db,
      [...wanted.values()].map(({ id }) => id),
    );
    const room = { items: limit, bytes: PAGE_BYTES };
    const reply: Pulled = { scopes: [], more: false };

    for (const scope_id of new Set([...wanted.keys(), ...[...asked.keys()].filter(matches)])) {
      const [row, cursor] = [wanted.get(scope_id), asked.get(scope_id)];
      const merged_into = row?.merged_into ? names.get(row.merged_into) : undefined;
      const access = row?.merged_into && !merged_into ? null : highestRight(ledger.access, scope_id);
      if (!access) {
        if (cursor) reply.scopes.push({ scope_id, access });
        continue;
      }
      const head = row && heads.get(row.id);
      const entry: PulledScope = { scope_id, access, known: row?.known === 1, merged_into };
      reply.scopes.push(entry);
      if (await isLost(db, row?.id, head, cursor?.witness)) entry.lost = true;
      if (entry.lost || merged_into || !row || !head || cursor?.pulled === markOf(head)) continue;
      if (room.items <= 0 || room.bytes <= 0) {
        reply.more = true;
        continue;
      }
      const after = cursor?.pulled ? positionOf(cursor.pulled).id : 0;
      const { entries, bytes, cut } = await readPage(db, row.id, { after, sources: sources ? "all" : "purges" }, room);
      const items = entries.map(({ item }) => item);
      entry.page = { items, pulled: markOf(cut ?? head) as string, witness: markOf(head) as string };
      room.items -= Math.max(1, items.length);
      room.bytes -= bytes;
      reply.more ||= cut !== undefined && cut.id !== head.id;
    }
    return reply;
  });
}

/** Stores a page in one transaction, with the caller's rights. */
export function servePush(ledger: Ledger, { scope_id, pulled, witness, items }: Push): Promise<Pushed> {
  return ledger.write(scope_id, async (write): Promise<Pushed> => {
    const { db, scope } = write;
    const headNow = async (): Promise<Position | undefined> => (await logHeads(db, [scope.id])).get(scope.id);
    const before = await headNow();
    if (scope.scope_id !== scope_id || (await isLost(db, scope.id, before, witness))) return { outcome: "stale" };
    const { applied, refused, answered } = await receive(write, items, "server");
    const caught_up = pulled === markOf(before) && !answered;
    return { outcome: "stored", applied, refused, witness: markOf(await headNow()), caught_up };
  });
}
