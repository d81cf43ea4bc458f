// The server's half. It keeps nothing about its clients: each request brings its own cursors.

import { RIGHTS, type Right } from "../../model/rights.js";
import {
  PAGE_BYTES,
  PAGE_ENTRIES,
  type Pull,
  type Pulled,
  type PulledScope,
  type Push,
  type Pushed,
} from "../../model/sync.js";
import { syncedScopes } from "../../scope/glob.js";
import { hasChange, logHeads, type Position } from "../../store/changes.js";
import { countHeld } from "../../store/removals.js";
import type { Db } from "../../store/store.js";
import { everyScope } from "../../store/sync-state.js";
import type { Access } from "../access.js";
import { readPage } from "../entries/outgoing.js";
import type { Ledger } from "../ledger.js";
import { receive } from "./receive.js";

const markOf = (position?: Position): string | null => (position ? `${position.id}.${position.stamp}` : null);

function positionOf(mark: string): Position {
  const [id = 0, stamp = 0] = mark.split(".").map(Number);
  return { id, stamp };
}

const highestRight = (access: Access, scopeId: string): Right | null =>
  RIGHTS.findLast((right) => access(scopeId, right)) ?? null;

/** Whether the server has lost changes that it told the caller of. A log that has the newest has all before it too. */
async function isLost(
  db: Db,
  scopeKey: number | undefined,
  head: Position | undefined,
  newest?: string | null,
): Promise<boolean> {
  if (!newest || newest === markOf(head)) return false;
  return scopeKey === undefined || !(await hasChange(db, scopeKey, positionOf(newest)));
}

/** One page of what is new, over every scope that matches, from one snapshot. */
export function servePull(ledger: Ledger, { globs, sources, cursors, limit = PAGE_ENTRIES }: Pull): Promise<Pulled> {
  const matches = syncedScopes(globs);
  const asked = new Map(cursors.map((cursor) => [cursor.scope_id, cursor]));
  return ledger.store.read(async (db) => {
    const readable = (await everyScope(db)).filter(({ scope_id }) => ledger.access(scope_id, "read"));
    const names = new Map(readable.map(({ id, scope_id }) => [id, scope_id]));
    const wanted = new Map(readable.flatMap((row) => (matches(row.scope_id) ? [[row.scope_id, row]] : [])));
    const heads = await logHeads(db, [...wanted.values()]);
    let counting: ReturnType<typeof countHeld> | undefined;
    const held = () => (counting ??= countHeld(db));
    const room = { entries: limit, bytes: PAGE_BYTES };
    const reply: Pulled = { scopes: [], more: false, writer: ledger.writer };

    for (const scope_id of new Set([...wanted.keys(), ...[...asked.keys()].filter(matches)])) {
      const [row, cursor] = [wanted.get(scope_id), asked.get(scope_id)];
      const merged_into = row?.merged_into ? names.get(row.merged_into) : undefined;
      const access = row?.merged_into && !merged_into ? null : highestRight(ledger.access, scope_id);
      if (!access) {
        if (cursor) reply.scopes.push({ scope_id, access });
        continue;
      }
      const head = row && heads.get(row.id);
      const told: PulledScope = { scope_id, access, known: row?.known === 1, merged_into };
      if (access === "admin") told.held = (await held()).get(scope_id);
      reply.scopes.push(told);
      if (await isLost(db, row?.id, head, cursor?.newest)) told.lost = true;
      if (told.lost || merged_into || !row || !head || cursor?.pulled === markOf(head)) continue;
      if (room.entries <= 0 || room.bytes <= 0) {
        reply.more = true;
        continue;
      }
      const after = cursor?.pulled ? positionOf(cursor.pulled).id : 0;
      const { outgoing, bytes, cut } = await readPage(db, row.id, { after, sources: sources ? "all" : "purges" }, room);
      const entries = outgoing.map(({ entry }) => entry);
      told.page = { entries, pulled: markOf(cut ?? head) as string, newest: markOf(head) as string };
      room.entries -= Math.max(1, entries.length);
      room.bytes -= bytes;
      reply.more ||= cut !== undefined && cut.id !== head.id;
    }
    return reply;
  });
}

/** Stores a page in one transaction, with the caller's rights. */
export function servePush(ledger: Ledger, { scope_id, pulled, newest, entries }: Push): Promise<Pushed> {
  return ledger.write(scope_id, async (write): Promise<Pushed> => {
    const { db, scope } = write;
    const headNow = async (): Promise<Position | undefined> => (await logHeads(db, [scope])).get(scope.id);
    const before = await headNow();
    if (scope.scope_id !== scope_id || (await isLost(db, scope.id, before, newest))) return { outcome: "stale" };
    const { intake, refused, authors } = await receive(write, entries, "server");
    const caught_up = pulled === markOf(before) && !intake.answered;
    return { outcome: "stored", applied: intake.applied, refused, authors, newest: markOf(await headNow()), caught_up };
  });
}
