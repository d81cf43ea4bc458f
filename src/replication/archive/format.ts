// The lines of `cortex export`, as docs/backup.md describes them. The checks are of shape, not of the limits on new
// input: redaction can make stored text longer than those.
import { z } from "zod";
import { CANDIDATE_KINDS, candidateStateSchema } from "../../model/candidate.js";
import { label, timestamp } from "../../model/fields.js";
import { handoffStateSchema } from "../../model/handoff.js";
import { LINK_TYPES } from "../../model/link.js";
import { memoryStateSchema } from "../../model/memory.js";
import { checkScopeId } from "../../scope/id.js";

/** `version` rises when a reader of the last one would misread the file. A new type of line or field does not. */
export const HEADER = { format: "cortex-export", version: 1 } as const;

const text = z.string().max(4 * 1024 * 1024);
const uuid = z.guid();
const sessionId = z.union([z.literal(""), label()]);

const scope_id = z.string().superRefine((id, context) => {
  try {
    checkScopeId(id);
  } catch (error) {
    context.addIssue((error as Error).message);
  }
});

/** Checks a value and keeps it as it is, down to the order of its keys. */
const verbatim = (schema: z.ZodType) =>
  z.record(z.string(), z.unknown()).superRefine((value, context) => {
    for (const { path, message } of schema.safeParse(value).error?.issues ?? []) {
      context.addIssue({ code: "custom", path, message });
    }
  });

const lineOf = <Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.object({ type: z.literal(type), scope_id, ...shape });

/** One line for each revision, which repeats what never changes about its row. */
const revised = <Shape extends z.ZodRawShape>(shape: Shape) => ({
  uuid,
  session_id: sessionId,
  created_at: timestamp,
  revision: z.object({
    uuid,
    number: z.int32().min(1),
    parent_uuid: uuid.nullable(),
    settles: z.array(uuid),
    created_at: timestamp,
    ...shape,
  }),
});

export const lineSchema = z.discriminatedUnion("type", [
  lineOf("scope", { created_at: timestamp, aliases: z.array(z.object({ scope_id, created_at: timestamp })) }),
  lineOf("session", {
    uuid,
    session_id: label(),
    directory: z.string().max(4096),
    started_at: timestamp,
    ended_at: timestamp.nullable(),
    summary: text.nullable(),
  }),
  lineOf("source", {
    uuid,
    source_id: label(),
    session_id: sessionId.nullable(),
    author: text.nullable(),
    occurred_at: timestamp,
    content: text,
    prompts: z.array(z.object({ uuid, session_id: sessionId, created_at: timestamp, content: text })).optional(),
  }),
  lineOf("memory", revised({ reason: label(), state: verbatim(memoryStateSchema.strict()) })),
  lineOf("link", {
    uuid,
    from: uuid,
    to: uuid,
    relation: z.enum(LINK_TYPES),
    weight: z.number().min(0).max(10),
    confidence: z.number().min(0).max(1),
    origin: text.nullable(),
    reasoning: text.nullable(),
    created_at: timestamp,
  }),
  lineOf("handoff", {
    kind: z.enum(["handoff", "checkpoint"]),
    name: label(1024),
    ...revised({ status: label(), state: verbatim(handoffStateSchema) }),
  }),
  lineOf("candidate", {
    kind: z.enum(CANDIDATE_KINDS),
    name: label(),
    ...revised({ status: label(), state: verbatim(candidateStateSchema) }),
  }),
  lineOf("cursor", { name: label(), uuid, sources: z.int() }),
  lineOf("tombstone", { entity: z.enum(["source", "memory", "link", "handoff", "candidate"]), uuid }),
  lineOf("purge_mark", { session: z.string().regex(/^[0-9a-f]*$/), purged_at: timestamp }),
]);

export type Line<Type = string> = Extract<z.output<typeof lineSchema>, { type: Type }>;

/** The last line, without which a file has been cut short. */
export const END = { type: "end" } as const;
