// The one way from rows to entries, and the one way back. Sync and the archive differ only in which rows they read,
// and in the `Side` that admits them.

import type { Change } from "../../store/changes.js";
import type { LinkRow } from "../../store/links.js";
import type { RecordRow } from "../../store/records.js";
import type { HeadRow, RevisionRow } from "../../store/revisions.js";
import { holdsNothing, type ScopedRow, uuidsOf } from "../../store/rows.js";
import { markScopeKnown } from "../../store/scopes.js";
import type { SourceRow } from "../../store/sources.js";
import type { Db } from "../../store/store.js";
import { ENDED } from "../heads.js";
import { CANDIDATES } from "../kinds/candidate.js";
import { isRevised, type Kind, type RevisedKind } from "../kinds/kind.js";
import { LINKS } from "../kinds/link.js";
import { REVISED_KINDS } from "../kinds/registry.js";
import { setAuthors } from "./authors.js";
import type { Intake } from "./intake.js";
import { linkEntries, takeLinks } from "./links.js";
import { protectPersonal, takeTombstones, takeWithdrawals } from "./removals.js";
import { revisionEntries, takeRevisions } from "./revisions.js";
import { joinSameRules } from "./same-rules.js";
import type { Entry } from "./schema.js";
import { screenRemovals } from "./screen.js";
import { sourceEntry, takeSources } from "./sources.js";
import { joinTwins } from "./twins.js";

/** One entry for each row or, of a kind with revisions, for each of `revisions`; in the order given. */
export async function entriesOf(
  db: Db,
  kind: Kind,
  rows: ScopedRow[],
  revisions: RevisionRow[] = [],
): Promise<Entry[]> {
  if (isRevised(kind)) return revisionEntries(db, kind, rows as HeadRow[], revisions);
  return kind === LINKS ? linkEntries(db, rows as LinkRow[]) : (rows as SourceRow[]).map(sourceEntry);
}

const putOf = (entry: Entry): Change => ({
  entity: entry.type,
  uuid: entry.uuid,
  op: "put",
  revision_uuid: "revision" in entry ? entry.revision.uuid : null,
});

/** What only the server decides, so that it is decided once. */
async function judge(intake: Intake, moved: Map<RevisedKind, HeadRow[]>): Promise<void> {
  const { own } = intake;
  await takeWithdrawals(intake);
  for (const [kind, heads] of moved) {
    // A rejection, say, may have won over an approval whose memory is already here.
    for (const head of kind.propagate ? heads : []) {
      if (kind.rank(kind.versionOf(head)) >= ENDED) await kind.propagate?.(own, head);
    }
  }
  for (const [kind, heads] of moved) {
    // Until the sender's head has arrived, a row may look active although a later page ends it.
    const complete = new Set(uuidsOf(intake.revisionsOf(kind).filter(({ current }) => current)));
    const arrived = heads.filter(({ uuid }) => complete.has(uuid));
    await joinTwins(own, kind, arrived);
    if (kind.name === CANDIDATES.name) await joinSameRules(own, heads as RecordRow[]);
  }
}

/** Stores a batch. An entry that is not allowed is refused, and the rest go on. */
export async function applyEntries(intake: Intake): Promise<void> {
  const { own, side } = intake;
  if (side === "laptop") await protectPersonal(intake);
  if (side === "server") await screenRemovals(intake);
  await takeTombstones(intake);
  const removals = intake.applied;
  await takeSources(intake);
  const moved = new Map<RevisedKind, HeadRow[]>();
  for (const kind of REVISED_KINDS) moved.set(kind, await takeRevisions(intake, kind));
  await takeLinks(intake);
  await setAuthors(own.db, intake.reattributed);
  if (side === "server") await own.log([...intake.reattributed.keys()].map(putOf));
  // Tombstones alone do not make a scope one that holds data.
  if (side !== "import" && intake.applied === removals && (await holdsNothing(own.db, own.scope.id))) {
    await markScopeKnown(own.db, own.scope.id, false);
  }
  if (side === "server") await judge(intake, moved);
}
