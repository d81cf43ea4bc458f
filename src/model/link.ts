import { z } from "zod";
import { idSchema, syncedText } from "./fields.js";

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
  origin: syncedText(MAX_ORIGIN).nullable(),
  reasoning: syncedText(MAX_REASONING).nullable(),
});

const stored = linkStateSchema.shape;

export const linkFieldsSchema = z.object({
  relation_type: stored.type,
  /** Existing clients send 0 for "not given". */
  weight: stored.weight.optional(),
  confidence: stored.confidence.optional(),
  source: z.string().max(MAX_ORIGIN).optional(),
  reasoning: z.string().max(MAX_REASONING).optional(),
});

export const linkSchema = z.object({
  id: idSchema,
  from_obs_id: idSchema,
  to_obs_id: idSchema,
  relation_type: z.string(),
  weight: z.number(),
  confidence: z.number(),
  source: z.string().optional(),
  reasoning: z.string().optional(),
  created_at: z.string(),
});

export type LinkState = z.infer<typeof linkStateSchema>;
export type LinkFields = z.input<typeof linkFieldsSchema>;
export type Link = z.infer<typeof linkSchema>;
