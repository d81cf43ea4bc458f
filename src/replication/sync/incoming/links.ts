import { dropLink, storeLink, supersedes } from "../../../memory/links.js";
import { changed } from "../../../store/changes.js";
import { type LinkRow, linksAt } from "../../../store/links.js";
import { rowsByUuid } from "../../../store/sync-rows.js";
import type { ItemOf } from "../items.js";
import { byUuid, type Intake, uuidsOf } from "./intake.js";

async function store(intake: Intake, item: ItemOf<"link">, from_row: number, to_row: number): Promise<void> {
  const { own, received } = intake;
  const { kind: _kind, from: _from, to: _to, ...fields } = item;
  const discard = (): Promise<void> => own.log(changed("link", "purge", [item]));
  // Two memories that supersede each other would both be hidden.
  if (intake.side === "server" && item.type === "supersedes" && (await supersedes(own.db, to_row, from_row))) {
    intake.refuse(item, "a teammate's link says that these memories supersede each other the other way round");
    return discard();
  }
  if (!(await storeLink(received, { ...fields, from_row, to_row }))) {
    // Two replicas made the same link. All keep the one with the lower UUID.
    const links = await linksAt(own.db, from_row);
    const twin = links.find((link) => link.to_row === to_row && link.type === item.type) as LinkRow | undefined;
    if (!twin || twin.uuid === item.uuid) return;
    if (twin.uuid < item.uuid) return discard();
    await dropLink(own, twin);
    await storeLink(received, { ...fields, from_row, to_row });
  }
  intake.applied++;
}

export async function takeLinks(intake: Intake): Promise<void> {
  const { db } = intake.own;
  const items = intake.of("link");
  const endUuids = items.flatMap(({ from, to }) => [from, to]);
  const known = byUuid(await rowsByUuid(db, "links", uuidsOf(items)));
  const ends = byUuid(await rowsByUuid(db, "memories", endUuids));
  const purged = await intake.purged([...uuidsOf(items), ...endUuids]);
  for (const item of items) {
    if (known.has(item.uuid) || purged("link", item.uuid)) continue;
    if ([item.from, item.to].some((uuid) => !ends.has(uuid) && purged("memory", uuid))) continue;
    const [from, to] = [ends.get(item.from), ends.get(item.to)];
    const together =
      from && to && from.id !== to.id && from.scope_key === to.scope_key && !from.personal && !to.personal;
    if (together && intake.isHere(from)) await store(intake, item, from.id, to.id);
    // A laptop lacks an end that it has withdrawn, until the server sends it again with its links.
    else if (intake.side === "laptop") continue;
    else if (together && (await intake.homeOf(from))) await intake.refuseAsForeign(item, from);
    else intake.refuse(item, "its ends are not two shared memories of the scope");
  }
}
