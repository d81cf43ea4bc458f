import type { HandoffState } from "../../model/handoff.js";
import { deleteHookState, deleteSlots, handoffHeads, hookStatePages, statesOf } from "../../store/erase.js";
import { idsOf, rowsById } from "../../store/rows.js";
import type { SourceRow } from "../../store/sources.js";
import { proseIn, type Quotes } from "../../text/quotes.js";
import { redact } from "../../text/redact.js";
import type { ScopeWrite } from "../ledger.js";
import { deleteOutputs } from "../output-files.js";
import { refsOf } from "../projection.js";
import { markTurnsPurged, rememberSources } from "../purged-texts.js";
import { deleteTracesOf } from "../residue.js";
import { remove } from "../team/purge.js";
import { HANDOFFS } from "./handoff.js";
import type { Kind } from "./kind.js";

/**
 * Erases the work that was drawn from these sources: their sessions' checkpoints, a later one that took over the task's
 * lists or quotes them, and a handoff that took its objective from one of them.
 */
async function eraseWork(write: ScopeWrite, rows: readonly SourceRow[], quotes: Quotes): Promise<void> {
  const { db, scope } = write;
  const sessions = new Set(rows.flatMap((row) => row.session_id || []));
  const sourceIds = new Set<unknown>(rows.map((row) => row.source_id));
  // Its objective and last reply are only pointers, but these lists are copies.
  const tookOverLists = (task: Partial<HandoffState> | null): boolean =>
    sourceIds.has(task?.request_source) && [task?.todos, task?.tests, task?.progress].some((list) => list?.length);
  const heads = await handoffHeads(db, scope.id);
  const checkpoints = new Set(idsOf(heads.filter(({ kind }) => kind === "checkpoint")));
  const drawn = idsOf(heads.filter(({ id, session_id }) => checkpoints.has(id) && sessions.has(session_id)));
  for (const { owner, state: json } of await statesOf(db, "records", idsOf(heads))) {
    const state: HandoffState = JSON.parse(json);
    const isDrawn = checkpoints.has(owner)
      ? tookOverLists(state) || proseIn(state).some((text) => quotes.areIn(text))
      : sourceIds.has(state.request_source);
    if (isDrawn) drawn.push(owner);
  }
  await remove(write, HANDOFFS, await rowsById(db, "records", drawn));
  // A session that is on such a task would write its checkpoint again.
  for await (const page of hookStatePages(db))
    await deleteSlots(db, idsOf(page.filter(({ value }) => tookOverLists(JSON.parse(value)))));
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
  async noteTexts(write, rows, quotes) {
    await rememberSources(write, rows);
    for (const { action, content } of rows) quotes?.[action ? "addCodes" : "add"](content);
  },
  async erasing(write, rows, quotes) {
    const { db, store, scope, projection } = write;
    const sessionIds = [...new Set(rows.flatMap((row) => row.session_id || []))];
    for (const session of sessionIds) {
      await deleteHookState(db, session, { textOnly: true });
      await deleteTracesOf(
        db,
        session,
        rows.filter((row) => row.session_id === session),
      );
    }
    deleteOutputs(store.savedOutputs, { sessionIds });
    await eraseWork(write, rows, quotes);
    await markTurnsPurged(write, rows);
    // An import would have them as today's redaction leaves them.
    await rememberSources(
      write,
      rows.map((row) => ({ ...row, content: redact(row.content) })),
    );
    await projection.remove(db, scope.id, refsOf("source", idsOf(rows)), { erase: true });
  },
} satisfies Kind<SourceRow>;
