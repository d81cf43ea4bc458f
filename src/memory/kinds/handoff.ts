import type { Handoff, HandoffState, HandoffStatus } from "../../model/handoff.js";
import { HANDOFF_STATUSES, handoffStateSchema, syncedHandoffStateSchema, UNFINISHED } from "../../model/handoff.js";
import { JOINED, type RecordRow, recordsIn } from "../../store/records.js";
import { visitCitation } from "../evidence.js";
import { completeHandoff } from "../handoff-view.js";
import { ENDED } from "../heads.js";
import { recordKind } from "./kind.js";

const MAX_TWINS = 100;

const isOwned = (row: RecordRow): boolean => JSON.parse(row.state).owner !== undefined;

/** Unfinished work. The row's `name` is its line. A checkpoint is one that the hooks keep for a session. */
export const HANDOFFS = recordKind<HandoffState, Handoff>({
  name: "handoff",
  variants: ["handoff", "checkpoint"],
  // Nobody chose to share what the hooks gathered.
  local: { column: "kind", value: "checkpoint" },
  state: { stored: handoffStateSchema, synced: syncedHandoffStateSchema },
  statuses: [...HANDOFF_STATUSES, JOINED],
  rank: ({ status }) => (status === JOINED ? ENDED : 0),
  title: (row) => row.name,

  view: (head, row, state) => ({
    ...head,
    line: row.name,
    status: row.status as HandoffStatus,
    automatic: row.kind === "checkpoint",
    session_id: row.session_id || undefined,
    ...state,
  }),

  references: (state, visit) => ({
    ...state,
    progress: state.progress.map((claim) =>
      claim.evidence ? { ...claim, evidence: visitCitation(claim.evidence, visit) } : claim,
    ),
  }),

  complete: completeHandoff,

  retiring: ({ status, state }) =>
    UNFINISHED.includes(status as HandoffStatus) ? { status: "closed", state } : undefined,

  // A handoff with an owner has no twin: two people's work on one branch stays apart.
  twins: {
    identity: (row) => (isOwned(row) ? "" : row.name),
    async find(db, scopeKey, lines) {
      const groups: RecordRow[][] = [];
      for (const name of lines) {
        const rows = await recordsIn(db, scopeKey, { kinds: ["handoff"], name, limit: MAX_TWINS });
        groups.push(rows.filter((row) => !isOwned(row)));
      }
      return groups;
    },
    end: ({ state }) => ({ status: JOINED, state }),
    isFinished: ({ status }) => !UNFINISHED.includes(status as HandoffStatus),
  },
});
