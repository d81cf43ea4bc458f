import { z } from "zod";
import { idSchema, writtenBySchema } from "./fields.js";

const subjectSchema = z.object({
  id: z.string().describe("The UUID of what is in conflict."),
  kind: z.string().describe("`memory`, `handoff` or `candidate`."),
  item_id: idSchema,
  scope_id: z.string(),
});

const versionSchema = z.object({
  uuid: z.string(),
  revision: z.int(),
  current: z.boolean().describe("The one that every replica shows until the conflict is settled."),
  status: z.string(),
  created_at: z.string(),
  written_by: writtenBySchema,
  state: z.looseObject({}),
  text: z.string().describe("`state` as lines."),
});

export const conflictSchema = subjectSchema.extend({
  title: z.string(),
  versions: z.array(versionSchema).describe("The current one first."),
});

export const settlementSchema = z.object({
  keep: z.string().describe("The UUID of the version to keep."),
  seen: z.array(z.string()).optional().describe("The versions that were read; 409 if there is another."),
  combined: z
    .strictObject({
      title: z.string(),
      content: z.string(),
      type: z.string(),
      tags: z.array(z.string()),
      objective: z.string(),
      next_step: z.string(),
    })
    .partial()
    .optional()
    .describe("For a memory or a handoff: changes to the kept version, whose other lists gain the others' entries."),
});

export const settledSchema = subjectSchema.extend({ revision: z.int() });

export type ConflictSubject = z.infer<typeof subjectSchema>;
export type ConflictVersion = z.infer<typeof versionSchema>;
export type Conflict = z.infer<typeof conflictSchema>;
