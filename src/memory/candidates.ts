import { z } from "zod";
import { prose } from "../model/fields.js";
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
import { saveMemoryIn } from "./memories.js";
import { stateOf } from "./memory.js";
import { changeRecord, type Family, putRecord, type RecordHead, viewOf } from "./records.js";
import { advanceHead } from "./revisions.js";

export const CANDIDATE_KINDS = ["experience", "skill", "rule"] as const;
export const CANDIDATE_STATUSES = ["pending", "approved", "rejected", "retired"] as const;

type CandidateStatus = (typeof CANDIDATE_STATUSES)[number];

const MAX_PENDING = 1000;

const text = prose(8192);
const pattern = prose(512).refine((value) => !value.includes("\n"), "must be one line");

export const proposalSchema = z.discriminatedUnion("kind", [
  z.object({
    kind: z.literal("experience"),
    situation: text,
    action: text,
    outcome: text,
    lesson: text,
    error: prose(1024).optional().describe("Text that the failing command prints."),
  }),
  z.object({
    kind: z.literal("skill"),
    name: z
      .string()
      .max(64)
      .regex(/^[a-z0-9]+(-[a-z0-9]+)*$/, "must be lower-case words joined by hyphens"),
    description: prose(1024).refine((value) => !/[<>]/.test(value), "must have no angle brackets"),
    instructions: prose(32_768),
  }),
  z
    .object({
      kind: z.literal("rule"),
      path: pattern.optional().describe("A glob, from the project's root, of files that must not be changed."),
      command: pattern
        .optional()
        .describe("The words of a command that must not be run, such as `npm` or `git push --force`."),
      reason: prose(1024),
    })
    .refine(
      (rule) => (rule.path === undefined) !== (rule.command === undefined),
      "a rule has either a path or a command",
    ),
]);

export const evidenceSchema = z.array(prose(2048)).max(32);

export type Proposal = z.output<typeof proposalSchema>;
export type NewCandidate = z.input<typeof proposalSchema> & { evidence?: string[] };

type CandidateState = Proposal & {
  /** Citations as `checkedCitation` writes them, and free notes. */
  evidence: string[];
  /** The reviewer's reason. */
  note?: string;
};

export type Candidate<Kind extends Proposal["kind"] = Proposal["kind"]> = RecordHead & {
  status: CandidateStatus;
} & Extract<CandidateState, { kind: Kind }>;

export const CANDIDATES: Family<Candidate> = {
  what: "candidate",
  kinds: CANDIDATE_KINDS,
  view: (head, row) => ({
    ...head,
    status: row.status as CandidateStatus,
    ...(JSON.parse(row.state) as CandidateState),
  }),
};

export const reviewSchema = z.object({
  action: z.enum(["approve", "edit", "reject", "retire"]),
  expected_revision: z.int().describe("The revision that the reviewer read."),
  fields: z
    .record(z.string(), z.unknown())
    .optional()
    .describe("Changes, for `edit` and `approve`; `null` removes a field."),
  note: prose(2048).optional(),
});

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
  await saveMemoryIn(write, { title: oneLine(lesson, 150), content, type: "experience", topic_key: topicOf(row) });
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
    const edited = Object.entries({ ...state, ...fields, kind: row.kind }).filter(([, value]) => value !== null);
    const proposal = validate(proposalSchema, Object.fromEntries(edited));
    const unknown = Object.keys(fields).find((name) => fields[name] !== null && !(name in proposal));
    if (unknown) throw new CortexError("validation", `a ${row.kind} has no field "${unknown}"`);

    if (proposal.kind === "experience" && action === "approve") await publishExperience(write, row, proposal);
    if (action === "retire") await retireExperience(write, row);
    return putRecord(write, row, status, { ...proposal, evidence: state.evidence, note });
  });
}
