import { changed } from "../../store/changes.js";
import { renamedSourceId } from "../../store/merge.js";
import { rowsByUuid, updateRow, uuidsOf } from "../../store/rows.js";
import { type NewSourceRow, type SourceRow, sourcesBySourceId } from "../../store/sources.js";
import { authorIn } from "../authors.js";
import { SOURCES } from "../kinds/source.js";
import { stateOfSource, storeSources } from "../sources.js";
import { byUuid, type Intake } from "./intake.js";
import type { FixedEntry } from "./schema.js";

export const sourceEntry = (row: SourceRow): FixedEntry<"source"> => ({
  type: "source",
  uuid: row.uuid,
  ...stateOfSource(row),
  ...authorIn(row),
});

/** The caller chooses a source's id, so two replicas may use one id: for the same text, or for different ones. */
export async function takeSources(intake: Intake): Promise<void> {
  const { db, scope } = intake.own;
  const entries = intake.of("source");
  const stored = byUuid(await rowsByUuid(db, "sources", uuidsOf(entries)));
  const known = new Set(stored.keys());
  const purged = await intake.purged(SOURCES, uuidsOf(entries));
  const present = await sourcesBySourceId(
    db,
    scope.id,
    entries.map(({ source_id }) => source_id),
  );
  const taken = new Map<string, NewSourceRow | SourceRow>(present.map((row) => [row.source_id, row]));
  const rows: NewSourceRow[] = [];
  for (const entry of entries) {
    const { type: _type, writer: _writer, resent: _resent, action, ...fields } = entry;
    const same = stored.get(entry.uuid);
    if (same && intake.isHere(same)) intake.reattribute(entry, same);
    const row = { ...fields, action: action && JSON.stringify(action) };
    if (known.has(row.uuid)) continue;
    known.add(row.uuid);
    const twin = taken.get(row.source_id);
    if (purged.has(row.uuid)) intake.leftOut++;
    else if (twin?.content !== row.content) {
      if (twin) row.source_id = renamedSourceId(row.source_id, row.uuid);
      taken.set(row.source_id, row);
      rows.push({ ...row, ...intake.attribute(entry) });
    } else if (intake.side === "laptop" && "position" in twin) {
      // The same text twice. The laptop's copy takes the server's UUID, so that a later purge reaches every copy.
      await updateRow(db, "sources", twin, { uuid: row.uuid, ...intake.attribute(entry) });
      await intake.received.log(changed("source", "put", [row]));
    }
  }
  await storeSources(intake.received, rows);
  intake.applied += rows.length;
}
