// What travels, in both directions. Parsing applies the limits and the redaction of an ordinary write.
import { z } from "zod";
import { CANDIDATE_STATUSES, evidenceSchema, proposalSchema } from "../../memory/candidates.js";
import { HANDOFF_STATUSES, handoffFieldsSchema, OUTCOMES } from "../../memory/handoffs.js";
import { LINK_TYPES } from "../../memory/links.js";
import { memoryFieldsSchema } from "../../memory/memory.js";
import { REVISION_REASONS } from "../../memory/revisions.js";
import { newSourceSchema } from "../../memory/sources.js";
import { label, MAX_MEMORY_BYTES, prose, timestamp } from "../../model/fields.js";
import { FOLDED } from "../../store/records.js";
import { redact } from "../../text/redact.js";

const uuid = z.guid().lowercase();
const redacted = (maxLength: number): z.ZodType<string, string> => z.string().max(maxLength).transform(redact);
const session_id = z.literal("").or(label());

const revision = z.object({
  uuid,
  revision: z.int().min(1).max(2_000_000_000),
  parent_uuid: uuid.nullable(),
  settles: z.array(uuid).max(10_000),
  created_at: timestamp,
});

/** `current` says that the revision is its sender's head. */
const revised = { uuid, session_id, created_at: timestamp, current: z.boolean() };

const memoryState = memoryFieldsSchema
  .required()
  .extend({ personal: z.literal(false, "a personal memory is never synced"), retired: z.boolean() });

// A handoff takes over what the hooks gathered, which has wider limits than what a caller may type.
const gathered = redacted(MAX_MEMORY_BYTES);
const several = <Each extends z.ZodType>(each: Each): z.ZodArray<Each> => z.array(each).max(10_000);

const handoffState = handoffFieldsSchema.pick({ branch: true, commit: true }).extend({
  objective: prose(MAX_MEMORY_BYTES),
  progress: several(
    z.object({ claim: gathered, basis: z.enum(["declared", "verified"]), evidence: gathered.optional() }),
  ),
  blockers: several(gathered),
  next_step: gathered.optional(),
  omissions: several(gathered),
  host: label().optional(),
  todos: several(gathered),
  files: several(gathered),
  tests: several(z.object({ command: gathered, result: z.enum(["passed", "failed", "unknown"]) })),
  note: gathered.optional(),
  outcome: z.enum(OUTCOMES).optional(),
});

const candidateState = proposalSchema.and(z.object({ evidence: evidenceSchema, note: prose(2048).optional() }));

export const itemSchema = z.discriminatedUnion("kind", [
  z.object({
    kind: z.literal("memory"),
    ...revised,
    revision: revision.extend({ reason: z.enum(REVISION_REASONS), state: memoryState }),
  }),
  z.object({
    kind: z.literal("handoff"),
    ...revised,
    name: label(),
    revision: revision.extend({ status: z.enum([...HANDOFF_STATUSES, FOLDED]), state: handoffState }),
  }),
  z.object({
    kind: z.literal("candidate"),
    ...revised,
    name: label(),
    revision: revision.extend({ status: z.enum(CANDIDATE_STATUSES), state: candidateState }),
  }),
  z.object({
    kind: z.literal("link"),
    uuid,
    from: uuid,
    to: uuid,
    type: z.enum(LINK_TYPES),
    weight: z.number().min(0).max(10),
    confidence: z.number().min(0).max(1),
    origin: redacted(256).nullable(),
    reasoning: redacted(4096).nullable(),
    created_at: timestamp,
  }),
  z.object({
    kind: z.literal("source"),
    uuid,
    source_id: label(),
    content: newSourceSchema.shape.content.transform(redact),
    session_id: label().nullable(),
    author: label().transform(redact).nullable(),
    occurred_at: timestamp,
  }),
  z.object({ kind: z.literal("purge"), uuid, entity: z.enum(["source", "memory", "link", "handoff", "candidate"]) }),
  z.object({ kind: z.literal("withdraw"), uuid }),
]);

export type Item = z.output<typeof itemSchema>;
export type ItemOf<Kind extends Item["kind"]> = Extract<Item, { kind: Kind }>;
