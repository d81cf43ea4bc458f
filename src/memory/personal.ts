import { randomUUID } from "node:crypto";
import { changed, tombstonesOf, withdrawnAs } from "../store/changes.js";
import { linksAt } from "../store/links.js";
import type { MemoryRow } from "../store/memories.js";
import { lineageOf, updateRevision } from "../store/revisions.js";
import { rowsByUuid, updateRow, uuidsOf } from "../store/rows.js";
import { hasEverSynced } from "../store/sync-state.js";
import { CortexError } from "../system/errors.js";
import type { ScopeWrite } from "./ledger.js";

/** Gives a memory, its revisions and its links new UUIDs, so that no other replica's changes reach it. Ids stay. */
export async function detach({ db }: ScopeWrite, head: MemoryRow): Promise<MemoryRow> {
  const lineage = await lineageOf(db, "memories", [head.id]);
  const names = new Map(lineage.map(({ uuid }) => [uuid, randomUUID() as string]));
  const renamed = (list: string | null): string | null =>
    list && JSON.stringify((JSON.parse(list) as string[]).flatMap((uuid) => names.get(uuid) ?? []));
  for (const { id, uuid, parent_uuid, settles } of lineage) {
    await updateRevision(db, "memories", id, {
      uuid: names.get(uuid) as string,
      parent_uuid: names.get(parent_uuid ?? "") ?? null,
      settles: renamed(settles),
    });
  }
  for (const link of await linksAt(db, head.id)) await updateRow(db, "links", link, { uuid: randomUUID() });
  const revision_uuid = names.get(head.revision_uuid);
  return updateRow(db, "memories", head, { uuid: randomUUID(), revision_uuid, rivals: renamed(head.rivals) });
}

/**
 * Call before a shared memory gets a personal revision. The team may have it, so it becomes a memory of its own,
 * and the next sync has the server retire the team's.
 */
export async function makePersonal(write: ScopeWrite, head: MemoryRow): Promise<MemoryRow> {
  if (write.store.tenant !== "") {
    throw new CortexError("validation", "on a team server a shared memory cannot be made personal; retire or purge it");
  }
  if (!(await hasEverSynced(write.db))) return head;
  const own = await detach(write, head);
  await write.log([{ entity: "memory", uuid: head.uuid, op: "withdraw", revision_uuid: own.uuid }]);
  return own;
}

/**
 * Purges what the team has of these erased memories from before they were made personal. A copy that someone has
 * restored since is the team's own, and stays.
 */
export async function purgeTeamCopies(
  write: ScopeWrite,
  erased: readonly string[],
  eraseRows: (rows: MemoryRow[]) => Promise<unknown>,
): Promise<void> {
  const { db, scope } = write;
  const former = (await withdrawnAs(db, scope.id, erased)).filter(({ uuid }) => !erased.includes(uuid));
  if (former.length === 0) return;
  const here = await rowsByUuid(db, "memories", uuidsOf(former));
  const spread = (await tombstonesOf(db, "memory", uuidsOf(former))).filter(({ reach }) => reach !== "local");
  const known = uuidsOf([...here, ...spread]);
  const absent = former.filter(({ uuid }) => !known.includes(uuid));
  await write.log(changed("memory", "purge", absent));
  await eraseRows(here.filter((row) => row.retired_at && row.scope_key === scope.id));
  await purgeTeamCopies(write, uuidsOf(absent), eraseRows);
}
