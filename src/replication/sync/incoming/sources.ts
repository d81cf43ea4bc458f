import { storeSources } from "../../../memory/sources.js";
import { changed } from "../../../store/changes.js";
import { type NewSourceRow, sourcesBySourceId } from "../../../store/sources.js";
import { renameRow, rowsByUuid } from "../../../store/sync-rows.js";
import { type Intake, uuidsOf } from "./intake.js";

/** The caller chooses a source's id, so two replicas may use one id: for the same text, or for different ones. */
export async function takeSources(intake: Intake): Promise<void> {
  const { db, scope } = intake.own;
  const items = intake.of("source");
  const known = new Set(uuidsOf(await rowsByUuid(db, "sources", uuidsOf(items))));
  const purged = await intake.purged(uuidsOf(items));
  const present = await sourcesBySourceId(
    db,
    scope.id,
    items.map(({ source_id }) => source_id),
  );
  const taken = new Map<string, NewSourceRow & { id?: number }>(present.map((row) => [row.source_id, row]));
  const rows: NewSourceRow[] = [];
  for (const { kind: _kind, ...row } of items) {
    if (known.has(row.uuid) || purged("source", row.uuid)) continue;
    known.add(row.uuid);
    const twin = taken.get(row.source_id);
    if (twin?.content === row.content) {
      // Under the server's UUID, a later purge reaches every copy.
      if (intake.side === "server" || twin.id === undefined) continue;
      await renameRow(db, "sources", twin.id, row.uuid);
      await intake.received.log(changed("source", "put", [row]));
      continue;
    }
    if (twin) row.source_id = `${row.source_id.slice(0, 219).toWellFormed()}~${row.uuid}`;
    taken.set(row.source_id, row);
    rows.push(row);
  }
  await storeSources(intake.received, rows);
  intake.applied += rows.length;
}
