import { isDeepStrictEqual } from "node:util";
import {
  CANDIDATE_KINDS,
  CANDIDATE_STATUSES,
  type Candidate,
  type CandidateState,
  type CandidateStatus,
  candidateStateSchema,
  editedProposal,
  type Proposal,
  syncedCandidateStateSchema,
} from "../../model/candidate.js";
import { sha256 } from "../../scope/id.js";
import { JOINED } from "../../store/records.js";
import { revisionsOf } from "../../store/revisions.js";
import { rowsByUuid } from "../../store/rows.js";
import { oneLine } from "../../text/clip.js";
import { writtenBy } from "../authors.js";
import { visitCitation } from "../evidence.js";
import { updateExperienceMemory } from "../experiences.js";
import { ENDED, YIELDS } from "../heads.js";
import { recordKind } from "./kind.js";

const MAX_HISTORY = 100;

/** A review of a rule that was joined to its twin in the meantime still counts, and is no conflict. */
const RANKS: Record<string, number> = {
  [JOINED]: YIELDS,
  pending: 0,
  approved: 1,
  rejected: ENDED,
  retired: ENDED + 1,
};

function essenceOf(proposal: Proposal): unknown {
  if (proposal.kind === "rule") return [proposal.path, proposal.command];
  if (proposal.kind === "memory") return [proposal.content, proposal.supersedes ?? proposal.global ?? false];
  const { kind } = proposal;
  if (proposal.kind === "skill") {
    const { name, description, instructions } = proposal;
    return { kind, name, description, instructions };
  }
  const { error, situation, action, outcome, lesson } = proposal;
  return error ? [error] : { kind, situation, action, outcome, lesson };
}

/**
 * Equal for proposals that say the same. For an experience with an error, that error is what counts. It is stored,
 * so a change here needs a migration.
 */
export const identityOf = (proposal: Proposal & { personal?: boolean }): string =>
  sha256(JSON.stringify(essenceOf(proposal)).replace(/\s+/g, " ") + (proposal.personal ? " personal" : "")).slice(
    0,
    32,
  );

/** A proposed experience, skill, rule or memory, which does nothing until a person approves it. */
export const CANDIDATES = recordKind<CandidateState, Candidate>({
  name: "candidate",
  variants: CANDIDATE_KINDS,
  state: { stored: candidateStateSchema, synced: syncedCandidateStateSchema },
  statuses: [...CANDIDATE_STATUSES, JOINED],
  rank: ({ status }) => RANKS[status as string] as number,
  identity: (state) => ({ kind: state.kind, name: identityOf(state) }),
  view: (head, row, state) => ({ ...head, status: row.status as CandidateStatus, ...state }),
  references: (state, visit) => ({
    ...state,
    ...(state.kind === "memory" && state.supersedes && { supersedes: visit("memory", state.supersedes) }),
    evidence: state.evidence.map((text) => visitCitation(text, visit)),
  }),
  async complete(db, _scopeKey, view, { past }) {
    const { written_by: reviewed_by, ...rest } = view;
    if (view.status === "pending" || !reviewed_by) return view;
    if (past) return { ...view, reviewed_by };
    const [row] = await rowsByUuid(db, "records", [view.uuid]);
    const history = await revisionsOf(db, "records", row?.id ?? 0, MAX_HISTORY);
    const [proposal, approval] = ["pending", "approved"].map((status) => history.find((one) => one.status === status));
    const approved_by = view.status === "approved" ? reviewed_by : (approval?.written_by ?? undefined);
    return { ...rest, ...writtenBy(proposal ?? {}), reviewed_by, ...(approved_by && { approved_by }) };
  },
  propagate: updateExperienceMemory,

  title(row) {
    const { name, lesson, path, command, title } = JSON.parse(row.state);
    return `${row.kind}: ${oneLine(name ?? lesson ?? path ?? command ?? title, 120)}`;
  },

  isPersonal: (row) => JSON.parse(Reflect.get(row, "state") ?? "{}").personal === true,

  // Anyone may propose. Any later revision could take a reviewed one's place as the head.
  needsReview({ status, revision }, before) {
    if (status !== "pending") return `marking a candidate as ${status}`;
    return before || revision > 1 ? "editing a candidate" : undefined;
  },

  authorMay: (next, before) => next.status === "pending" && before.status === "pending",

  retiring({ status, state }) {
    const ended = status === "pending" ? "rejected" : status === "approved" ? "retired" : undefined;
    return ended && { status: ended, state };
  },
  isRetired: ({ status }) => status === "retired",

  personalCopy({ state: { note: _note, ...state } }, left) {
    const same = left && isDeepStrictEqual(editedProposal(state, {}), editedProposal(left.state, {}));
    return same ? undefined : { status: "pending", state: { ...state, personal: true } };
  },

  // Erasing a candidate that was reviewed can end a rule, or let a rejected one be proposed again.
  rightToPurge: (row) => (row.status === "pending" ? "write" : "review"),
});
