import type { HandoffState } from "../model/handoff.js";
import { checkpointsContinuing, type RecordRow, recordsIn } from "../store/records.js";
import { deleteRevisionsBefore } from "../store/revisions.js";
import { deleteRows, idsOf, rowsByUuid } from "../store/rows.js";
import { defaultLine, isUnfinished, stateOf } from "./handoffs.js";
import { HANDOFFS } from "./kinds/handoff.js";
import type { Ledger, ScopeWrite } from "./ledger.js";
import { put } from "./revisions.js";

const KEPT_CHECKPOINTS = 200;
const KEPT_REVISIONS = 10;

export interface Checkpoint {
  sessionId: string;
  /** Its `task` tells it from the session's other checkpoints. */
  state: HandoffState;
  finished: boolean;
  /** The UUID of the checkpoint or handoff whose work this one has taken over. */
  replaces?: string;
}

async function closeReplaced(write: ScopeWrite, uuid: string): Promise<void> {
  const { db, scope } = write;
  const rows = [...(await rowsByUuid(db, "records", [uuid])), ...(await checkpointsContinuing(db, scope.id, uuid))];
  for (const row of rows.filter(
    (each) => each.kind === "checkpoint" && each.scope_key === scope.id && isUnfinished(each),
  )) {
    const state = { ...stateOf(row), todos: [], blockers: [], note: "A later checkpoint has taken this work over." };
    await put(write, HANDOFFS, row, { status: "closed", state });
  }
}

/** Keeps the running checkpoint of one task of a session. It closes only the checkpoints of the work that it `replaces`. */
export function saveCheckpoint(ledger: Ledger, scopeId: string, checkpoint: Checkpoint): Promise<void> {
  const { sessionId, finished, replaces } = checkpoint;
  const name = defaultLine(checkpoint.state.branch);
  return ledger.write(scopeId, async (write) => {
    const { db, scope } = write;
    const kinds = ["checkpoint"];
    const own = await recordsIn(db, scope.id, { kinds, sessionId, limit: KEPT_CHECKPOINTS });
    const before = own.find((row) => stateOf(row).task === checkpoint.state.task);
    // After a change of branch the work goes on under the new line alone.
    const head = before?.name === name ? before : undefined;
    if (!head) {
      const obsolete: RecordRow[] = await recordsIn(db, scope.id, { kinds, offset: KEPT_CHECKPOINTS, limit: 100 });
      await deleteRows(db, "records", idsOf(before ? [before, ...obsolete] : obsolete));
    }
    if (!before && replaces) await closeReplaced(write, replaces);
    // Writing a handoff links the checkpoint to it, which the session does not know.
    const continues = (before && stateOf(before).continues) ?? checkpoint.state.continues;
    const version = { status: finished ? "closed" : "open", state: { ...checkpoint.state, continues } };
    const row = await put(write, HANDOFFS, head ?? { kind: "checkpoint", name, session_id: sessionId }, version);
    await deleteRevisionsBefore(db, "records", row.id, row.revision - KEPT_REVISIONS + 1);
  });
}
