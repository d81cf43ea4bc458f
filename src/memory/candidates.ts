import type { z } from "zod";
import {
  CANDIDATE_KINDS,
  type Candidate,
  type CandidateState,
  type CandidateStatus,
  editedProposal,
  evidenceSchema,
  type NewCandidate,
  type Proposal,
  proposalSchema,
  reviewSchema,
} from "../model/candidate.js";
import { sha256 } from "../scope/id.js";
import { activeMemoriesWith, type MemoryRow } from "../store/memories.js";
import { type RecordRow, recordsIn } from "../store/records.js";
import type { Db } from "../store/store.js";
import { CortexError } from "../system/errors.js";
import { validate } from "../system/validate.js";
import { oneLine } from "../text/clip.js";
import { type CheckCode, checkedCitation } from "./evidence.js";
import type { Target } from "./ids.js";
import type { Ledger, ScopeWrite } from "./ledger.js";
import { saveCheckedMemory } from "./memories.js";
import { stateOf } from "./memory.js";
import { changeRecord, type Family, putRecord, viewOf } from "./records.js";
import { advanceHead } from "./revisions.js";

const MAX_PENDING = 1000;

export const CANDIDATES: Family<Candidate> = {
  what: "candidate",
  kinds: CANDIDATE_KINDS,
  view: (head, row) => ({
    ...head,
    status: row.status as CandidateStatus,
    ...(JSON.parse(row.state) as CandidateState),
  }),
};

/** Equal for proposals that say the same. For an experience with an error, that error is what counts. */
function identityOf(proposal: Proposal): string {
  const essence =
    proposal.kind === "rule"
      ? [proposal.path, proposal.command]
      : proposal.kind === "experience" && proposal.error
        ? [proposal.error]
        : proposal;
  return sha256(JSON.stringify(essence).replace(/\s+/g, " ")).slice(0, 32);
}

interface ProposeOptions {
  checkCode?: CheckCode;
  /** Set by hooks and extraction, which must not ask again what a person has turned down. */
  automatic?: { session_id?: string };
}

/** `propose` inside a write that is already open. */
export async function proposeIn(
  write: ScopeWrite,
  input: NewCandidate,
  { checkCode, automatic }: ProposeOptions = {},
): Promise<Candidate & { duplicate: boolean }> {
  const { db, scope, store } = write;
  const proposal = validate(proposalSchema, input);
  const name = identityOf(proposal);
  const statuses = automatic ? undefined : ["pending", "approved"];
  const [twin] = await recordsIn(db, scope.id, { kinds: [proposal.kind], name, statuses, limit: 1 });
  if (twin) return { ...viewOf(CANDIDATES, store, scope.scope_id, twin), duplicate: true };
  const overflow = await recordsIn(db, scope.id, {
    kinds: CANDIDATE_KINDS,
    statuses: ["pending"],
    offset: MAX_PENDING - 1,
    limit: 1,
  });
  if (overflow.length > 0)
    throw new CortexError("too_large", `${MAX_PENDING} candidates are waiting; run "cortex review" first`);

  const evidence: string[] = [];
  for (const entry of validate(evidenceSchema, input.evidence ?? []))
    evidence.push((await checkedCitation(write, entry, checkCode)) ?? entry);
  const row = await putRecord(
    write,
    { kind: proposal.kind, name, session_id: automatic?.session_id ?? "" },
    "pending",
    { ...proposal, evidence },
  );
  return { ...viewOf(CANDIDATES, store, scope.scope_id, row), duplicate: false };
}

/** Puts a proposal in the scope's inbox, where it does nothing until a person approves it. */
export function propose(
  ledger: Ledger,
  scopeId: string,
  input: NewCandidate,
  options?: ProposeOptions,
): Promise<Candidate & { duplicate: boolean }> {
  return ledger.write(scopeId, (write) => proposeIn(write, input, options));
}

const topicOf = ({ uuid }: { uuid: string }): string => `experience/${uuid}`;

/** The active memory through which an approved experience is recalled. */
export async function memoryOfExperience(
  db: Db,
  scopeKey: number,
  candidate: { uuid: string },
): Promise<MemoryRow | undefined> {
  return (await activeMemoriesWith(db, scopeKey, { column: "topic_key", value: topicOf(candidate), personal: 0 }))[0];
}

export async function publishExperience(
  write: ScopeWrite,
  row: RecordRow,
  { situation, action, outcome, lesson, error }: Extract<Proposal, { kind: "experience" }>,
): Promise<void> {
  const parts = Object.entries({
    Lesson: lesson,
    Situation: situation,
    Error: error,
    Action: action,
    Outcome: outcome,
  });
  const content = parts.flatMap(([name, value]) => (value ? `${name}: ${value}` : [])).join("\n");
  await saveCheckedMemory(write, { title: oneLine(lesson, 150), content, type: "experience", topic_key: topicOf(row) });
}

export async function retireExperience(write: ScopeWrite, row: RecordRow): Promise<void> {
  const memory = await memoryOfExperience(write.db, write.scope.id, row);
  if (memory) await advanceHead(write, memory, { ...stateOf(memory), retired: true }, "retire");
}

/** Needs the `review` right. Approving and rejecting are final; what is approved can be retired. */
export async function review(ledger: Ledger, target: Target, input: z.input<typeof reviewSchema>): Promise<Candidate> {
  const { action, expected_revision: expected, fields = {}, note } = validate(reviewSchema, input);
  const status = ({ approve: "approved", edit: "pending", reject: "rejected", retire: "retired" } as const)[action];
  return changeRecord(CANDIDATES, ledger, target, { expected, right: "review" }, async (write, row) => {
    const needed = action === "retire" ? "approved" : "pending";
    if (row.status !== needed)
      throw new CortexError(
        "conflict",
        `the candidate is ${row.status}; only one that is ${needed} can be ${action === "edit" ? "edited" : status}`,
      );
    const state: CandidateState = JSON.parse(row.state);
    const proposal = editedProposal(state, fields);

    if (proposal.kind === "experience" && action === "approve") await publishExperience(write, row, proposal);
    if (action === "retire") await retireExperience(write, row);
    return putRecord(write, row, status, { ...proposal, evidence: state.evidence, note });
  });
}
