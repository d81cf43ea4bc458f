import type { z } from "zod";
import {
  CANDIDATE_KINDS,
  type Candidate,
  type CandidateState,
  editedProposal,
  evidenceSchema,
  type NewCandidate,
  type Proposal,
  proposalSchema,
  reviewSchema,
} from "../model/candidate.js";
import { commandPatternFault } from "../shell/command-pattern.js";
import { recordsIn } from "../store/records.js";
import { CortexError } from "../system/errors.js";
import { validate } from "../system/validate.js";
import { pathPatternFault } from "../text/path-pattern.js";
import { applyMemoryReview } from "./approved-memories.js";
import { type CheckCode, checkedCitation } from "./evidence.js";
import { type Target, writeRow } from "./ids.js";
import { CANDIDATES, identityOf } from "./kinds/candidate.js";
import { finderOf } from "./kinds/kind.js";
import type { Ledger, ScopeWrite } from "./ledger.js";
import { readRecord, viewsOf } from "./records.js";
import { checkRevision, put } from "./revisions.js";

const MAX_PENDING = 1000;

interface ProposeOptions {
  checkCode?: CheckCode;
  /** Set by hooks and extraction, which must not ask again what a person has turned down. It stays on this machine. */
  automatic?: { session_id?: string };
  /** It quotes the user, so it stays on this machine. A proposed memory always does. */
  personal?: boolean;
}

/** A rule that never matches is worse than none, because its owner relies on it. */
function checkPattern(proposal: Proposal): void {
  if (proposal.kind !== "rule") return;
  const { path, command = "" } = proposal;
  const fault = path === undefined ? commandPatternFault(command) : pathPatternFault(path);
  if (fault) throw new CortexError("validation", `the rule "${path ?? command}" would not match: ${fault}`);
}

/** `propose` inside a write that is already open. */
export async function proposeIn(
  write: ScopeWrite,
  input: NewCandidate,
  { checkCode, automatic, personal }: ProposeOptions = {},
): Promise<Candidate & { duplicate: boolean }> {
  const { db, scope, store } = write;
  const proposal = validate(proposalSchema, input);
  checkPattern(proposal);
  if (proposal.kind === "memory" && store.tenant !== "")
    throw new CortexError("validation", "a proposed memory is personal, so a team server takes none; save it instead");
  if (personal && store.tenant !== "") throw new CortexError("validation", "a team server takes nothing personal");
  const stays = personal || proposal.kind === "memory" || (automatic && store.tenant === "");
  const kept = { ...proposal, ...(stays && { personal: true }) };
  const statuses = automatic ? undefined : ["pending", "approved"];
  for (const name of new Set((personal && !automatic ? [kept] : [proposal, kept]).map(identityOf))) {
    const [twin] = await recordsIn(db, scope.id, { kinds: [proposal.kind], name, statuses, limit: 1 });
    if (twin) return { ...CANDIDATES.view(store, scope.scope_id, twin), duplicate: true };
  }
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
  const version = { status: "pending", state: { ...kept, evidence } };
  const row = await put(write, CANDIDATES, { session_id: automatic?.session_id }, version);
  return { ...CANDIDATES.view(store, scope.scope_id, row), duplicate: false };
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

/** Proposes a copy of a personal candidate to the team. It waits for review again, and has none of the evidence. */
export async function shareCandidate(ledger: Ledger, target: Target): Promise<Candidate & { duplicate: boolean }> {
  const candidate = await readRecord(CANDIDATES, ledger, target);
  if (candidate.kind === "memory")
    throw new CortexError("validation", `c${candidate.id} proposes a memory; approve it, and share that memory`);
  return propose(ledger, candidate.scope_id, editedProposal(candidate, {}));
}

/** Needs the `review` right, except to edit what the caller alone proposed. Approving and rejecting are final; what is approved can be retired. */
export async function review(ledger: Ledger, target: Target, input: z.input<typeof reviewSchema>): Promise<Candidate> {
  const { action, expected_revision: expected, fields = {}, note } = validate(reviewSchema, input);
  const status = ({ approve: "approved", edit: "pending", reject: "rejected", retire: "retired" } as const)[action];
  return writeRow(ledger, CANDIDATES.name, target, finderOf(CANDIDATES), async (write, row) => {
    checkRevision(CANDIDATES, write, row, expected);
    const needed = action === "retire" ? "approved" : "pending";
    if (row.status !== needed)
      throw new CortexError(
        "conflict",
        `the candidate is ${row.status}; only one that is ${needed} can be ${action === "edit" ? "edited" : status}`,
      );
    const state: CandidateState = JSON.parse(row.state);
    const proposal = editedProposal(state, fields);
    if (action === "approve" || action === "edit") checkPattern(proposal);
    const { evidence, personal } = state;
    const reviewed = await put(write, CANDIDATES, row, { status, state: { ...proposal, evidence, personal, note } });
    await applyMemoryReview(ledger, write, reviewed);
    return (await viewsOf(CANDIDATES, write, [reviewed]))[0] as Candidate;
  });
}

/** Approves a personal copy of a team's candidate, which binds this machine alone. The team's stays as it is. */
export async function approvePersonally(
  ledger: Ledger,
  target: Target,
  input: Omit<z.input<typeof reviewSchema>, "action">,
): Promise<Candidate> {
  const candidate = await readRecord(CANDIDATES, ledger, target);
  if (candidate.personal) return review(ledger, target, { ...input, action: "approve" });
  if (candidate.revision !== input.expected_revision)
    throw new CortexError("conflict", `the candidate is at revision ${candidate.revision}; read it and try again`);
  const copy = await propose(ledger, candidate.scope_id, editedProposal(candidate, input.fields ?? {}), {
    personal: true,
  });
  if (copy.status === "approved") return copy;
  return review(ledger, copy, { action: "approve", expected_revision: copy.revision, note: input.note });
}
