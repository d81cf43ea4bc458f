import { z } from "zod";
import { body, idSchema, label, MAX_MEMORY_BYTES, timestamp } from "./fields.js";

/** A prompt is kept whole up to the first size, and with its two ends up to the second. */
export const MAX_PROMPT_BYTES = 1024 * 1024;
export const MAX_SENT_PROMPT_BYTES = 16 * 1024 * 1024;

export const sessionSchema = z.object({
  id: z.string(),
  scope_id: z.string(),
  directory: z.string(),
  host: z.string().optional(),
  started_at: z.string(),
  ended_at: z.string().optional(),
  summary: z.string().optional(),
});

export const promptSchema = z.object({
  id: idSchema,
  content: z.string(),
  scope_id: z.string(),
  session_id: z.string(),
  created_at: z.string(),
});

export const summarySchema = z.string().max(MAX_MEMORY_BYTES);

export const newSessionSchema = z.object({
  id: label(),
  directory: label(4096),
  host: label().nullish(),
  started_at: timestamp.nullish(),
  summary: summarySchema.nullish(),
});

export const newPromptSchema = z.object({
  session_id: label(),
  content: body(MAX_SENT_PROMPT_BYTES),
  created_at: timestamp.nullish(),
});

export type SessionRecord = z.infer<typeof sessionSchema>;
export type Prompt = z.infer<typeof promptSchema>;
