import { z } from "zod";
import { actionSchema, commitIdSchema, syncedActionSchema } from "./action.js";
import { body, idSchema, label, MAX_SOURCE_BYTES, syncedText, timestamp, writtenBySchema } from "./fields.js";

export const sourceStateSchema = z.object({
  source_id: label(),
  content: z.string(),
  session_id: z.string().nullable(),
  author: z.string().nullable(),
  occurred_at: z.string(),
  branch: z.string().optional().describe("The git branch that was checked out at that time."),
  commit_id: commitIdSchema.optional().describe("The commit that was checked out at that time."),
  action: actionSchema.optional().describe("Set when the source records a command or an edit, not conversation."),
});

export const syncedSourceStateSchema = sourceStateSchema.extend({
  content: syncedText(MAX_SOURCE_BYTES),
  session_id: label().nullable(),
  author: syncedText(256).nullable(),
  occurred_at: timestamp,
  branch: syncedText(256).optional(),
  action: syncedActionSchema.optional(),
});

export const newSourceSchema = sourceStateSchema
  .omit({ action: true })
  .extend({
    branch: label().optional(),
    content: body(MAX_SOURCE_BYTES),
    session_id: label().nullish(),
    author: label().nullish(),
    occurred_at: timestamp.nullish(),
  })
  .meta({
    id: "NewSource",
    description:
      "What happened, verbatim. The same `source_id` again is a no-op with the same content, and a conflict with other content.",
  });

export const sourceSchema = sourceStateSchema
  .extend({ id: idSchema, uuid: z.string(), position: z.int(), written_by: writtenBySchema })
  .meta({ id: "Source" });

export const appendResultSchema = z
  .object({
    added: z.int(),
    existing: z.int().describe("Sources that were already there, with the same content."),
  })
  .meta({ id: "Appended" });

export type SourceState = z.infer<typeof sourceStateSchema>;
export type NewSource = z.input<typeof newSourceSchema>;
export type Source = z.infer<typeof sourceSchema>;
export type AppendResult = z.infer<typeof appendResultSchema>;
