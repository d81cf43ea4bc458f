import { z } from "zod";
import { idSchema, syncedTextOrBlank } from "./fields.js";

export const LINK_TYPES = ["references", "relates_to", "follows", "supersedes", "contradicts"] as const;

const MAX_ORIGIN = 256;
const MAX_REASONING = 4096;

export const linkStateSchema = z.object({
  type: z.enum(LINK_TYPES),
  weight: z.number().min(0).max(10),
  confidence: z.number().min(0).max(1),
  origin: z.string().nullable(),
  reasoning: z.string().nullable(),
});

export const syncedLinkStateSchema = linkStateSchema.extend({
  origin: syncedTextOrBlank(MAX_ORIGIN).nullable(),
  reasoning: syncedTextOrBlank(MAX_REASONING).nullable(),
});

export const linkFieldsSchema = linkStateSchema.partial({ weight: true, confidence: true }).extend({
  origin: z.string().max(MAX_ORIGIN).optional(),
  reasoning: z.string().max(MAX_REASONING).optional(),
});

export const linkSchema = linkStateSchema.extend({
  id: idSchema,
  from: idSchema,
  to: idSchema,
  created_at: z.string(),
});

export type LinkState = z.infer<typeof linkStateSchema>;
export type LinkFields = z.input<typeof linkFieldsSchema>;
export type Link = z.infer<typeof linkSchema>;
