import type { LinkState } from "../../model/link.js";
import { changed } from "../../store/changes.js";
import { type LinkRow, linksAt } from "../../store/links.js";
import { rowsByUuid, uuidsOf } from "../../store/rows.js";
import type { Db } from "../../store/store.js";
import { authorIn } from "../authors.js";
import { erase } from "../erase.js";
import { endsOf, LINKS, storeLink } from "../kinds/link.js";
import { MEMORIES } from "../kinds/memory.js";
import { supersedes } from "../links.js";
import { byUuid, type Intake } from "./intake.js";
import type { FixedEntry } from "./schema.js";

export async function linkEntries(db: Db, rows: readonly LinkRow[]): Promise<FixedEntry<"link">[]> {
  const ends = await endsOf(db, rows);
  return rows.map(({ id: _id, scope_key: _key, uuid, from_row, to_row, type, ...stored }) => {
    const { written_by: _name, writer_id: _token, written_at: _time, ...fields } = stored;
    const [from, to] = [from_row, to_row].map((id) => ends.get(id)?.uuid) as [string, string];
    return { type: "link", uuid, from, to, relation: type as LinkState["type"], ...fields, ...authorIn(stored) };
  });
}

async function store(intake: Intake, entry: FixedEntry<"link">, from_row: number, to_row: number): Promise<void> {
  const { own, received, side } = intake;
  const { from: _from, to: _to, relation: type, writer: _writer, resent: _resent, ...fields } = entry;
  const link = { ...fields, type, from_row, to_row, ...intake.attribute(entry) };
  /** Tells the sender to drop its link. */
  const discard = async (): Promise<void> =>
    side === "import" ? undefined : own.log(changed("link", "purge", [entry]));
  // Two memories that supersede each other would both be hidden.
  if (side !== "laptop" && type === "supersedes" && (await supersedes(own.db, to_row, from_row))) {
    intake.refuse(entry, "another link says that these memories supersede each other the other way round");
    return discard();
  }
  if (!(await storeLink(received, link))) {
    // Two replicas made the same link. All keep the one with the lower UUID.
    const twin = (await linksAt(own.db, from_row)).find((each) => each.to_row === to_row && each.type === type);
    if (!twin || twin.uuid === entry.uuid) return;
    if (side === "import" || twin.uuid < entry.uuid) return discard();
    await erase(own, LINKS, [twin]);
    await storeLink(received, link);
  }
  intake.applied++;
}

export async function takeLinks(intake: Intake): Promise<void> {
  const { own, side } = intake;
  const entries = intake.of("link");
  const endUuids = entries.flatMap(({ from, to }) => [from, to]);
  const known = byUuid(await rowsByUuid(own.db, "links", uuidsOf(entries)));
  const ends = byUuid(await rowsByUuid(own.db, "memories", endUuids));
  const purged = await intake.purged(LINKS, uuidsOf(entries));
  const purgedEnds = await intake.purged(
    MEMORIES,
    endUuids.filter((uuid) => !ends.has(uuid)),
  );
  for (const entry of entries) {
    const stored = known.get(entry.uuid);
    if (stored && intake.isHere(stored)) intake.reattribute(entry, stored);
    if (stored) continue;
    const [from, to] = [ends.get(entry.from), ends.get(entry.to)];
    const allowed = side === "import" || !(from?.personal || to?.personal);
    const together = allowed && from && to && from.id !== to.id && from.scope_key === to.scope_key;
    if (purged.has(entry.uuid) || [entry.from, entry.to].some((uuid) => !ends.has(uuid) && purgedEnds.has(uuid))) {
      intake.leftOut++;
    } else if (together && intake.isHere(from)) await store(intake, entry, from.id, to.id);
    // A laptop lacks an end that it has withdrawn, until the server sends that again with its links.
    else if (side === "laptop") continue;
    else if (together && (await intake.homeOf(from))) await intake.refuseAsForeign(entry, from);
    else intake.refuse(entry, `its ends are not two ${side === "server" ? "shared " : ""}memories of the scope`);
  }
}
