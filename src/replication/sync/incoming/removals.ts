import type { ScopeWrite } from "../../../memory/ledger.js";
import { dropLink } from "../../../memory/links.js";
import { stateOf } from "../../../memory/memory.js";
import { eraseHookCopies, eraseItems, eraseRecords } from "../../../memory/purge.js";
import { entityOf, isLocalRecord } from "../../../memory/records.js";
import { advanceHead } from "../../../memory/revisions.js";
import { type Change, changed, tombstonesOf } from "../../../store/changes.js";
import { linksAt } from "../../../store/links.js";
import { lineageOf, type RowOf, rowsByUuid } from "../../../store/sync-rows.js";
import { byUuid, type Intake, uuidsOf } from "./intake.js";

const TABLES = {
  link: "links",
  source: "sources",
  memory: "memories",
  handoff: "records",
  candidate: "records",
} as const;
type Entity = keyof typeof TABLES;

/** The rows that the page purges, of one entity. A purge of a row that is not here still leaves its tombstone. */
async function doomed<Name extends Entity>(intake: Intake, entity: Name): Promise<RowOf<(typeof TABLES)[Name]>[]> {
  const { db } = intake.own;
  const items = intake.of("purge").filter((item) => item.entity === entity);
  const rows = byUuid(await rowsByUuid(db, TABLES[entity as Entity], uuidsOf(items)));
  const tombstones = await tombstonesOf(db, uuidsOf(items));
  const done = new Set(uuidsOf(tombstones.filter((each) => intake.isHere(each) && each.entity === entity)));
  const found = [];
  const absent = [];
  for (const item of items) {
    const row = rows.get(item.uuid);
    const visible = row && (intake.isHere(row) || (await intake.homeOf(row))) ? row : undefined;
    if (!visible && done.has(item.uuid)) continue;
    const record = visible as RowOf<"records"> | undefined;
    if (entity === "candidate" && !intake.may("review"))
      intake.refuse(item, "purging a candidate needs the review role");
    else if (visible && !intake.isHere(visible)) await intake.refuseAsForeign(item, visible);
    else if (record?.kind && (isLocalRecord(record) || entityOf(record) !== entity))
      intake.refuse(item, `it is no ${entity}`);
    else {
      if (visible) found.push(visible);
      else absent.push(item);
      rows.delete(item.uuid);
      done.add(item.uuid);
      intake.applied++;
    }
  }
  await intake.received.log(changed(entity, "purge", absent));
  return found as RowOf<(typeof TABLES)[Name]>[];
}

export async function takePurges(intake: Intake): Promise<void> {
  const named = new Set(uuidsOf(intake.of("purge")));
  if (named.size === 0) return;
  // What goes along with a purged row, such as a link that the sender never saw, is news to the sender.
  const write: ScopeWrite = {
    ...intake.own,
    async log(changes) {
      await intake.received.log(changes.filter(({ uuid }) => named.has(uuid)));
      await intake.own.log(changes.filter(({ uuid }) => !named.has(uuid)));
    },
  };
  for (const link of await doomed(intake, "link")) await dropLink(write, link);
  const [sources, memories] = [await doomed(intake, "source"), await doomed(intake, "memory")];
  const records = [...(await doomed(intake, "handoff")), ...(await doomed(intake, "candidate"))];
  for (const session of new Set(sources.flatMap((row) => row.session_id ?? []))) await eraseHookCopies(write, session);
  if (sources.length + memories.length > 0) await eraseItems(write, { sources, memories });
  if (records.length > 0) await eraseRecords(write, records);
  intake.erased ||= sources.length + memories.length + records.length > 0;
}

/** Retires the memories that someone has made personal. */
export async function takeWithdrawals(intake: Intake): Promise<void> {
  const { own } = intake;
  for (const item of intake.of("withdraw")) {
    const [row] = await rowsByUuid(own.db, "memories", [item.uuid]);
    if (!row || row.personal) continue;
    if (!intake.isHere(row)) {
      if (await intake.homeOf(row)) await intake.refuseAsForeign(item, row);
      continue;
    }
    if (!row.retired_at) {
      await advanceHead(own, row, { ...stateOf(row), retired: true }, "withdraw");
      intake.applied++;
    }
    // The sender's copy went personal with its history and links, so it needs the team's anew.
    const revisions = await lineageOf(own.db, "memory_revisions", [row.id]);
    await own.log([
      ...revisions.map(({ uuid }): Change => ({ entity: "memory", uuid: row.uuid, op: "put", revision_uuid: uuid })),
      ...changed("link", "put", await linksAt(own.db, row.id)),
    ]);
  }
}
