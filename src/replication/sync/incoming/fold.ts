// Two laptops can each start a memory on one topic, or a handoff on one line. The server folds the second into the
// first, as a rival revision, which makes it an ordinary conflict. The choice and the new UUIDs follow from the two
// rows alone, so a restored server that folds them again makes the same revisions.

import { nameBasedUuid } from "../../../memory/ids.js";
import type { ScopeWrite } from "../../../memory/ledger.js";
import { stateOf } from "../../../memory/memory.js";
import { replicateMemories, replicateRecords } from "../../../memory/replicate.js";
import { UNFINISHED } from "../../../model/handoff.js";
import { activeMemoriesWith, recallableAmong } from "../../../store/memories.js";
import { FOLDED, type RecordRow, recordsIn } from "../../../store/records.js";
import { crowdedTopics, type RowOf } from "../../../store/sync-rows.js";

type Head = RowOf<"memories" | "records">;

const MAX_TWINS = 100;

/** The older row keeps its id and links. Which content is the head does not depend on this. */
const olderFirst = (a: Head, b: Head): number => (a.created_at + a.uuid < b.created_at + b.uuid ? -1 : 1);

/** The loser's head as a revision of the keeper, and the revision that ends the loser. Each names the other, for a purge. */
function pair(keeper: Head, loser: Head, onTop = false) {
  const seed = [loser.revision_uuid, onTop ? keeper.revision_uuid : keeper.uuid];
  const [copy, end] = [nameBasedUuid("copy", ...seed), nameBasedUuid("end", ...seed)];
  const created_at = loser.updated_at;
  return {
    copy: {
      uuid: copy,
      revision: onTop ? keeper.revision + 1 : loser.revision,
      parent_uuid: onTop ? keeper.revision_uuid : null,
      settles: JSON.stringify([end]),
      created_at,
    },
    end: {
      uuid: end,
      revision: loser.revision + 1,
      parent_uuid: loser.revision_uuid,
      settles: JSON.stringify([copy]),
      created_at,
    },
  };
}

export async function foldTopics(write: ScopeWrite, topics: readonly string[]): Promise<void> {
  const { db, scope } = write;
  for (const value of await crowdedTopics(db, scope.id, topics)) {
    const active = await activeMemoriesWith(db, scope.id, { column: "topic_key", value, personal: 0 });
    const [keeper, ...losers] = (
      await recallableAmong(
        db,
        active.map(({ id }) => id),
      )
    ).sort(olderFirst);
    if (!keeper) continue;
    for (const loser of losers) {
      const { copy, end } = pair(keeper, loser);
      const state = stateOf(loser);
      await replicateMemories(write, [
        { ...copy, of: keeper, reason: "fold", state: JSON.stringify(state) },
        { ...end, of: loser, reason: "fold", state: JSON.stringify({ ...state, retired: true }) },
      ]);
    }
  }
}

const isUnfinished = ({ status }: RecordRow): boolean => (UNFINISHED as readonly string[]).includes(status);

export async function foldLines(write: ScopeWrite, lines: readonly string[]): Promise<void> {
  for (const name of new Set(lines)) {
    const twins = await recordsIn(write.db, write.scope.id, { kinds: ["handoff"], name, limit: MAX_TWINS });
    const [keeper, ...losers] = twins.sort(olderFirst);
    if (!keeper) continue;
    for (const loser of losers) {
      // Finished work is no rival: it neither contests the keeper nor is contested by it.
      const { copy, end } = pair(keeper, loser, !isUnfinished(keeper));
      const { status, state } = loser;
      await replicateRecords(write, [
        ...(isUnfinished(loser) ? [{ ...copy, of: keeper, status, state }] : []),
        { ...end, of: loser, status: FOLDED, state },
      ]);
    }
  }
}
