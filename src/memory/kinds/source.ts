import { deleteHookState } from "../../store/erase.js";
import { markPurged } from "../../store/purge-marks.js";
import { recordsIn } from "../../store/records.js";
import { idsOf } from "../../store/rows.js";
import type { SourceRow } from "../../store/sources.js";
import { erase } from "../erase.js";
import type { ScopeWrite } from "../ledger.js";
import { refsOf } from "../projection.js";
import { HANDOFFS } from "./handoff.js";
import type { Kind } from "./kind.js";

const MAX_CHECKPOINTS = 1000;

/** Hooks may have kept a session's prompts: as its objective or constraints, or in its checkpoint. */
export async function eraseHookCopies(write: ScopeWrite, sessionId: string): Promise<void> {
  await deleteHookState(write.db, sessionId);
  const filter = { kinds: ["checkpoint"], sessionId, limit: MAX_CHECKPOINTS };
  await erase(write, HANDOFFS, await recordsIn(write.db, write.scope.id, filter));
}

/** What happened. A source is never edited. */
export const SOURCES = {
  name: "source",
  table: "sources",
  holdsText: true,
  // One that was hidden before a sync took it stays here.
  async withheld(_db, rows) {
    const hidden = new Set(idsOf(rows.filter((row) => row.hidden_at)));
    return (rowId) => hidden.has(rowId);
  },
  async erasing(write, rows) {
    const { db, scope, projection } = write;
    for (const session of new Set(rows.flatMap((row) => row.session_id || []))) {
      await eraseHookCopies(write, session);
      await markPurged(db, scope.id, write.now, session);
    }
    await projection.remove(db, scope.id, refsOf("source", idsOf(rows)), { erase: true });
  },
} satisfies Kind<SourceRow>;
