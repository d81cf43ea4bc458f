import { type Change, changed, tombstonesOf } from "../../store/changes.js";
import { linksAt } from "../../store/links.js";
import { lineageOf } from "../../store/revisions.js";
import { livingAmong, rowsByUuid, type ScopedRow, uuidsOf } from "../../store/rows.js";
import { erase } from "../erase.js";
import { isLocal, type Kind, owns } from "../kinds/kind.js";
import { MEMORIES } from "../kinds/memory.js";
import { KINDS } from "../kinds/registry.js";
import type { ScopeWrite } from "../ledger.js";
import { retireMemoryIn } from "../memories.js";
import { detach } from "../personal.js";
import { byUuid, type Intake } from "./intake.js";
import type { Entry } from "./schema.js";

/** The rows of one kind that the batch may purge. A tombstone of a row that is not here is stored all the same. */
async function rowsToPurge(intake: Intake, kind: Kind): Promise<ScopedRow[]> {
  const { db } = intake.own;
  const entries = [...byUuid(intake.of("tombstone").filter(({ entity }) => entity === kind.name)).values()];
  const rows = byUuid<ScopedRow>(await rowsByUuid(db, kind.table, uuidsOf(entries)));
  const tombstones = await tombstonesOf(db, kind.name, uuidsOf(entries));
  if (intake.side === "import") {
    // A file must not be able to erase anything, here or, through sync, from a team.
    const known = new Set([...uuidsOf(tombstones), ...(await livingAmong(db, uuidsOf(entries)))]);
    const fresh = changed(
      kind.name,
      "purge",
      entries.filter(({ uuid }) => !known.has(uuid)),
    );
    await intake.own.log(fresh.map((change) => ({ ...change, reach: "local" })));
    return [];
  }
  const done = new Set(uuidsOf(tombstones.filter((each) => intake.isHere(each) && each.reach !== "local")));
  const found: ScopedRow[] = [];
  const absent: Entry[] = [];
  for (const entry of entries) {
    const row = rows.get(entry.uuid);
    const visible = row && (intake.isHere(row) || (await intake.homeOf(row))) ? row : undefined;
    if (!visible && done.has(entry.uuid)) continue;
    // Its laptops may have a reviewed row that a restored server lacks, and would erase that.
    if (!visible && kind.rightToPurge && !intake.may("review")) {
      if (entry.resent) intake.forbid(entry, `purging a ${kind.name} needs the review role`);
    } else if (!visible) absent.push(entry);
    else if (!intake.isHere(visible)) await intake.refuseAsForeign(entry, visible);
    else if (!owns(kind, visible) || isLocal(kind, visible)) intake.refuse(entry, `it is no shared ${kind.name}`);
    else found.push(visible);
  }
  intake.applied += found.length + absent.length;
  await intake.received.log(changed(kind.name, "purge", absent));
  return found;
}

export async function takeTombstones(intake: Intake): Promise<void> {
  const named = new Set(uuidsOf(intake.of("tombstone")));
  if (named.size === 0) return;
  // What goes along with a purged row, such as a link that the sender never saw, is news to the sender.
  const write: ScopeWrite = {
    ...intake.own,
    async log(changes) {
      await intake.received.log(changes.filter(({ uuid }) => named.has(uuid)));
      await intake.own.log(changes.filter(({ uuid }) => !named.has(uuid)));
    },
  };
  for (const kind of KINDS.toReversed()) {
    // A laptop gets a tombstone for each twin that the server erased.
    await erase(write, kind, await rowsToPurge(intake, kind), { twins: intake.side !== "laptop" });
  }
}

/** A personal memory has the UUID of one of the team's if both were imported from one file. It then gets a new one. */
export async function protectPersonal(intake: Intake): Promise<void> {
  const named = uuidsOf([...intake.revisionsOf(MEMORIES), ...intake.of("tombstone")]);
  for (const row of await rowsByUuid(intake.own.db, "memories", named)) if (row.personal) await detach(intake.own, row);
}

/** Retires the memories that someone has made personal. */
export async function takeWithdrawals(intake: Intake): Promise<void> {
  const { own } = intake;
  for (const entry of intake.of("withdrawal")) {
    const [row] = await rowsByUuid(own.db, "memories", [entry.uuid]);
    if (!row || row.personal) continue;
    if (!intake.isHere(row)) {
      if (await intake.homeOf(row)) await intake.refuseAsForeign(entry, row);
      continue;
    }
    if ((await retireMemoryIn(own, row, "withdraw")) !== row) intake.applied++;
    // The sender's copy went personal with its history and links, so it needs the team's anew.
    const revisions = await lineageOf(own.db, "memories", [row.id]);
    await own.log([
      ...revisions.map(({ uuid }): Change => ({ entity: "memory", uuid: row.uuid, op: "put", revision_uuid: uuid })),
      ...changed("link", "put", await linksAt(own.db, row.id)),
    ]);
  }
}
