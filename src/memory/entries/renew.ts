// A purged UUID stays purged on every replica. So a row that an import brings back gets another, and can be shared.
import { tombstonesOf } from "../../store/changes.js";
import { uuidsOf } from "../../store/rows.js";
import type { Db } from "../../store/store.js";
import { hasEverSynced } from "../../store/sync-state.js";
import { nameBasedUuid } from "../ids.js";
import { KINDS, REVISED_KINDS } from "../kinds/registry.js";
import type { ScopeWrite } from "../ledger.js";
import type { Entry } from "./schema.js";

/** `entry` with each row that it names passed through `rename`. A renamed row's revisions are renamed along with it. */
function renamed(entry: Entry, rename: (uuid: string) => string): Entry {
  const uuid = rename(entry.uuid);
  const named = uuid === entry.uuid ? entry : { ...entry, uuid, writer: undefined };
  if ("from" in named) return { ...named, from: rename(named.from), to: rename(named.to) };
  if (!("revision" in named)) return named;
  const { revision } = named;
  const along = (each: string): string => (uuid === entry.uuid ? each : nameBasedUuid(uuid, each));
  const kind = REVISED_KINDS.find(({ name }) => name === entry.type);
  return {
    ...named,
    revision: {
      ...revision,
      uuid: along(revision.uuid),
      parent_uuid: revision.parent_uuid && along(revision.parent_uuid),
      settles: revision.settles.map(along),
      cited: revision.cited?.map((source) => ({ ...source, uuid: rename(source.uuid) })),
      state:
        kind?.references(revision.state, (target, id) => (target === "source" ? id : rename(id))) ?? revision.state,
    },
  };
}

async function purgedForAll(db: Db, uuids: readonly string[]): Promise<Set<string>> {
  const found: string[] = [];
  for (const { name } of KINDS)
    found.push(...uuidsOf((await tombstonesOf(db, name, uuids)).filter(({ reach }) => reach !== "local")));
  return new Set(found);
}

/** The new UUIDs follow from the old ones, so the same import again adds nothing. */
export async function renewPurged({ db, store }: ScopeWrite, entries: readonly Entry[]): Promise<readonly Entry[]> {
  if (entries[0]?.type === "tombstone" || (store.tenant === "" && !(await hasEverSynced(db)))) return entries;
  for (let current = entries; ; ) {
    const named: string[] = [];
    for (const entry of current)
      renamed(entry, (uuid) => {
        named.push(uuid);
        return uuid;
      });
    const purged = await purgedForAll(db, named);
    if (purged.size === 0) return current;
    current = current.map((entry) =>
      renamed(entry, (uuid) => (purged.has(uuid) ? nameBasedUuid("renewed", uuid) : uuid)),
    );
  }
}
