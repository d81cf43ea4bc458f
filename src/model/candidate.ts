import { z } from "zod";
import { CortexError } from "../system/errors.js";
import { validate } from "../system/validate.js";
import { headSchema, idSchema, prose, storedText, syncedText, type TextField, timeSchema } from "./fields.js";

export const CANDIDATE_KINDS = ["experience", "skill", "rule", "memory"] as const;
export const CANDIDATE_STATUSES = ["pending", "approved", "rejected", "retired"] as const;

function proposalFields(text: TextField) {
  const pattern = text(512).refine((value) => !value.includes("\n"), "must be one line");
  return {
    experience: z.object({
      kind: z.literal("experience"),
      situation: text(8192),
      action: text(8192),
      outcome: text(8192),
      lesson: text(8192),
      error: text(1024).optional().describe("Text that the failing command prints."),
    }),
    skill: z.object({
      kind: z.literal("skill"),
      name: z
        .string()
        .max(64)
        .regex(/^[a-z0-9]+(-[a-z0-9]+)*$/, "must be lower-case words joined by hyphens"),
      description: text(1024).refine((value) => !/[<>]/.test(value), "must have no angle brackets"),
      instructions: text(32_768),
    }),
    rule: z.object({
      kind: z.literal("rule"),
      path: pattern.optional().describe("A glob, from the project's root, of files that must not be changed."),
      command: pattern
        .optional()
        .describe("The words of a command that must not be run, such as `npm` or `git push --force`."),
      reason: text(1024),
    }),
    memory: z.object({
      kind: z.literal("memory"),
      title: text(200),
      content: text(8192),
      global: z.boolean().optional().describe("For all of the user's projects."),
      supersedes: z.guid().optional().describe("The UUID of the memory whose place it takes."),
    }),
  };
}

/** A proposal of any kind, with the `more` fields that all kinds share. */
function proposalWith<More extends z.ZodRawShape>(text: TextField, more: More) {
  const { experience, skill, rule, memory } = proposalFields(text);
  const hasOneTarget = (value: object): boolean => {
    const { path, command } = value as { path?: string; command?: string };
    return (path === undefined) !== (command === undefined);
  };
  return z.discriminatedUnion("kind", [
    experience.extend(more),
    skill.extend(more),
    rule.extend(more).refine(hasOneTarget, "a rule has either a path or a command"),
    memory.extend(more),
  ]);
}

const evidenceOf = (text: TextField) => z.array(text(2048)).max(32);

const reviewFields = (text: TextField) => ({
  /** Citations as `checkedCitation` writes them, and free notes. */
  evidence: evidenceOf(text),
  /** The reviewer's reason. */
  note: text(2048).optional(),
});

const localFields = {
  ...reviewFields(storedText),
  personal: z.boolean().optional().describe("It was derived on this machine, and never leaves it."),
};

export const proposalSchema = proposalWith(prose, {});
export const evidenceSchema = evidenceOf(prose);
export const candidateStateSchema = proposalWith(storedText, localFields);
// Lazy, because building it would slow the start of every command.
export const syncedCandidateStateSchema = z.lazy(() => proposalWith(syncedText, reviewFields(syncedText)));

export const candidateSchema = proposalWith(storedText, {
  ...headSchema.shape,
  status: z.enum(CANDIDATE_STATUSES),
  approved_by: z.string().optional().describe("The team token that approved it. `written_by` proposed it."),
  reviewed_by: z.string().optional().describe("The team token that gave it its status, unless that is `pending`."),
  ...localFields,
}).meta({ id: "Candidate" });

const wouldBlockSchema = z
  .object({
    checked: z.int().describe("How many of the scope's latest recorded actions it was tried on."),
    count: z.int(),
    examples: z
      .array(
        z.object({ id: idSchema, session_id: z.string().nullable(), occurred_at: timeSchema, content: z.string() }),
      )
      .describe("The latest few."),
  })
  .meta({ id: "WouldBlock", description: "The recorded actions that a pending rule would have blocked." });

export const candidateForReviewSchema = candidateSchema.and(
  z.object({
    would_block: wouldBlockSchema.optional(),
    recalled: z
      .boolean()
      .optional()
      .describe("On an approved experience: `false` once its memory is retired, superseded or hidden."),
  }),
);

export const reviewSchema = z.object({
  action: z.enum(["approve", "edit", "reject", "retire"]),
  expected_revision: z.int().describe("The revision that the reviewer read."),
  fields: z
    .record(z.string(), z.unknown())
    .optional()
    .describe("Changes, for `edit` and `approve`; `null` removes a field."),
  note: prose(2048).optional(),
});

export type WouldBlock = z.infer<typeof wouldBlockSchema>;
export type Proposal = z.output<typeof proposalSchema>;
export type NewCandidate = z.input<typeof proposalSchema> & { evidence?: string[] };
export type CandidateState = z.infer<typeof candidateStateSchema>;
export type CandidateStatus = (typeof CANDIDATE_STATUSES)[number];
export type Candidate<Kind extends Proposal["kind"] = Proposal["kind"]> = Extract<
  z.infer<typeof candidateSchema>,
  { kind: Kind }
>;

/** A stored proposal with a reviewer's changes. Only text that the reviewer changed has to meet the limits on input. */
export function editedProposal(before: Proposal, fields: Record<string, unknown>): Proposal {
  const schema: z.ZodObject = proposalFields(prose)[before.kind];
  const given = Object.entries(fields).filter(([name]) => name !== "kind");
  const unknown = given.find(([name, value]) => value !== null && !Object.hasOwn(schema.shape, name));
  if (unknown) throw new CortexError("validation", `a ${before.kind} has no field "${unknown[0]}"`);
  const changed = given.filter(([name, value]) => value !== null && value !== before[name as keyof Proposal]);
  const edited = { ...before, ...validate(schema.partial(), Object.fromEntries(changed)) };
  const kept = Object.entries(edited).filter(([name]) => name === "kind" || fields[name] !== null);
  return validate(proposalWith(storedText, {}), Object.fromEntries(kept));
}
