import { z } from "zod";

export const fallbackSettings = {
  fallback_models: z
    .array(
      z
        .string()
        .trim()
        .regex(/^[^\s/]+\/\S+$/, "must be provider/model"),
    )
    .default([])
    .describe("Models that take over, in order, when one is rate-limited, overloaded or out of quota."),
  fallback_cooldown_seconds: z
    .number()
    .min(0)
    .default(1800)
    .describe("How long a failed model rests when the provider sends no `Retry-After`."),
};
