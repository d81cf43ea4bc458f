// The Go Cortex's names for memories, links and sessions. Its clients depend on them, so HTTP, MCP and `--json` use
// them. They are translated here, and nothing below those three knows them.
import { z } from "zod";
import { CortexError } from "../system/errors.js";
import { idSchema } from "./fields.js";
import { type Link, type LinkFields, linkFieldsSchema, linkStateSchema } from "./link.js";
import { type Memory, memorySchema, saveResultSchema } from "./memory.js";
import { promptSchema, sessionSchema } from "./session.js";

export const observationSchema = memorySchema
  .omit({ personal: true, origin: true })
  .extend({
    // Any text, so that a client still reads the replies of a later version that has more types.
    type: z.string(),
    project: z.string().describe("The same as `scope_id`."),
    scope: z.enum(["project", "personal"]).describe("A personal memory never leaves its machine."),
    source: memorySchema.shape.origin,
    superseded: z.boolean().optional().describe("In a list: a newer memory supersedes it, so it is not recalled."),
  })
  .meta({ id: "Observation" });

const noted = z.object({ note: z.string().optional().describe("Says that something in the request was masked.") });

export const savedObservationSchema = observationSchema
  .and(saveResultSchema.extend(noted.shape))
  .meta({ id: "SavedObservation" });
export const changedObservationSchema = observationSchema.and(noted).meta({ id: "ChangedObservation" });

export type Observation = z.infer<typeof observationSchema>;
export type ChangedObservation = z.infer<typeof changedObservationSchema>;
export type SavedObservation = z.infer<typeof savedObservationSchema>;

/** Fields beyond those of a memory, such as the status of a save, are kept. */
export function toObservation<Given extends Memory>({
  personal,
  origin,
  ...rest
}: Given): Omit<Given, "personal" | "origin"> & Pick<Observation, "project" | "scope" | "source"> {
  return { ...rest, project: rest.scope_id, scope: personal ? "personal" : "project", source: origin };
}

/** For `catch`: a failed compare-and-swap carries the current memory, which the caller must get as an observation. */
export function rethrowWithObservation(error: unknown): never {
  if (error instanceof CortexError && error.details.current)
    error.details.current = toObservation(error.details.current as Memory);
  throw error;
}

/**
 * Reads who may see a memory; `undefined` when the caller did not say. A guess could share what was meant to stay on
 * this machine, so any other word is refused. `personal` is the name that a memory's history shows.
 */
export function isPersonal({ scope, personal }: { scope?: string | null; personal?: unknown }): boolean | undefined {
  const word = scope?.trim().toLowerCase();
  if (word && !["project", "personal", "private"].includes(word))
    throw new CortexError("validation", 'scope: must be "project" or "personal"');
  const said = word ? word !== "project" : (personal ?? undefined);
  if (said === undefined || (typeof said === "boolean" && said === (personal ?? said))) return said;
  throw new CortexError("validation", 'personal: is unclear; leave it out and give scope as "project" or "personal"');
}

/** A `null` or empty value means "not given", and so does a confidence of 0. */
export const observationFieldsSchema = z.object({
  title: z.string(),
  content: z.string(),
  type: z.string().nullish(),
  scope: z.string().nullish().describe("`project` or `personal`. A personal memory never leaves its machine."),
  personal: z.boolean().nullish().describe("Another way to give `scope`."),
  topic_key: z.string().nullish().describe("Saving under a key that is in use revises that memory."),
  confidence: z.number().nullish(),
  source: z.string().nullish(),
  tags: z.array(z.string()).nullish(),
  evidence: z.array(z.string()).optional().describe("The `source_id` of each source that the memory rests on."),
  cite: z.array(z.string()).max(16).optional().describe("Code that the memory is about, as `PATH:FROM-TO`."),
  directory: z.string().optional().describe("The absolute folder that the paths in `cite` start from."),
});

export type ObservationFields = z.infer<typeof observationFieldsSchema>;

const { type: relation_type, origin: source, ...sameOnTheWire } = linkFieldsSchema.shape;

export const edgeFieldsSchema = z.object({ relation_type, ...sameOnTheWire, source });

export const edgeSchema = edgeFieldsSchema.extend({
  id: idSchema,
  from_obs_id: idSchema,
  to_obs_id: idSchema,
  ...linkStateSchema.pick({ weight: true, confidence: true }).shape,
  created_at: z.string(),
});

export type Edge = z.infer<typeof edgeSchema>;

/** The Go Cortex's clients send a weight of 0 for "not given". */
export function fromEdge(edge: z.infer<typeof edgeFieldsSchema>): LinkFields {
  const { relation_type: type, weight, confidence, source: origin, reasoning } = edge;
  return { type, weight: weight || undefined, confidence, origin, reasoning };
}

export function toEdge({ from, to, type, origin, reasoning, ...rest }: Link): Edge {
  const texts = { source: origin ?? undefined, reasoning: reasoning ?? undefined };
  return { ...rest, from_obs_id: from, to_obs_id: to, relation_type: type, ...texts };
}

export const wireSessionSchema = sessionSchema.omit({ scope_id: true }).extend({ project: z.string() });
/** The Go Cortex's clients reject a prompt with any other key. */
export const wirePromptSchema = promptSchema.omit({ scope_id: true }).extend({ project: z.string() });

/** A session or a prompt, with `project` in place of `scope_id`. */
export function withProject<Given extends { scope_id: string }>({
  scope_id,
  ...rest
}: Given): Omit<Given, "scope_id"> & { project: string } {
  return { ...rest, project: scope_id };
}

export const envelopeSchema = z.object({
  version: z.literal("0.1.0"),
  exported_at: z.string(),
  sessions: z.array(wireSessionSchema),
  observations: z.array(observationSchema),
  prompts: z.array(wirePromptSchema),
});

export const envelopeImportedSchema = z.object({
  sessions_imported: z.int(),
  observations_imported: z.int(),
  prompts_imported: z.int(),
  skipped: z.int(),
  problems: z.array(z.object({ place: z.string(), message: z.string() })),
});

export type Envelope = z.infer<typeof envelopeSchema>;
export type EnvelopeImported = z.infer<typeof envelopeImportedSchema>;

const sentRows = z.array(z.unknown()).nullish();
/** Each row is checked as it is imported, so that a bad one does not keep the others out. */
export const sentEnvelopeSchema = z.looseObject({ sessions: sentRows, observations: sentRows, prompts: sentRows });
