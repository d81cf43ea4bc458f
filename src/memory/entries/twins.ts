// Two laptops can each start a memory on one topic, or a handoff on one line. The server joins these twins: the newer
// one's head becomes a rival revision of the older one, which makes it an ordinary conflict. The new UUIDs follow from
// the two rows alone, so a restored server that joins them again makes the same revisions.

import type { HeadRow } from "../../store/revisions.js";
import { authorColumns } from "../authors.js";
import { nameBasedUuid } from "../ids.js";
import type { RevisedKind, Twins } from "../kinds/kind.js";
import type { ScopeWrite } from "../ledger.js";
import { contentOf, type ForeignRevision, replicate } from "../revisions.js";

const olderFirst = (a: HeadRow, b: HeadRow): number => (a.created_at + a.uuid < b.created_at + b.uuid ? -1 : 1);

/** The keeper keeps its id and links. Which content is its head does not depend on this. */
function joining(kind: RevisedKind, twins: Twins<object, HeadRow>, keeper: HeadRow, other: HeadRow): ForeignRevision[] {
  // Work that is finished is no rival: what comes after it is simply the next revision.
  const onTop = twins.isFinished?.(keeper);
  const seed = [other.revision_uuid, onTop ? keeper.revision_uuid : keeper.uuid];
  const [copyUuid, endUuid] = [nameBasedUuid("copy", ...seed), nameBasedUuid("end", ...seed)];
  const version = kind.versionOf(other);
  const both = { reason: "fold", created_at: other.updated_at, ...authorColumns(other) };
  // Each of the two settles the other, so that a purge of either row finds both.
  const copy = {
    ...both,
    ...contentOf(version),
    of: keeper,
    uuid: copyUuid,
    revision: onTop ? keeper.revision + 1 : other.revision,
    parent_uuid: onTop ? keeper.revision_uuid : null,
    settles: JSON.stringify([endUuid]),
  };
  const end = {
    ...both,
    ...contentOf(twins.end(version)),
    of: other,
    uuid: endUuid,
    revision: other.revision + 1,
    parent_uuid: other.revision_uuid,
    settles: JSON.stringify([copyUuid]),
  };
  return twins.isFinished?.(other) ? [end] : [copy, end];
}

/** Joins each of these heads with its twins. */
export async function joinTwins(write: ScopeWrite, kind: RevisedKind, heads: readonly HeadRow[]): Promise<void> {
  const { twins } = kind;
  if (!twins) return;
  const identities = new Set(heads.flatMap((head) => twins.identity(head) || []));
  for (const group of await twins.find(write.db, write.scope.id, [...identities])) {
    const [keeper, ...others] = group.sort(olderFirst);
    for (const other of others) await replicate(write, kind, joining(kind, twins, keeper as HeadRow, other));
  }
}
