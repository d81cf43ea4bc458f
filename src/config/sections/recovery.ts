import { z } from "zod";

export const fallbackModels = z.array(
  z
    .string()
    .trim()
    .regex(/^[^\s/]+\/\S+$/, "must be provider/model"),
);

export const recoverySettings = {
  fallback_models: fallbackModels
    .default([])
    .describe("Models that take over, in order, when one is rate-limited, overloaded or out of quota."),
  fallback_cooldown_seconds: z
    .number()
    .min(0)
    .default(1800)
    .describe("How long a failed model rests when the provider sends no `Retry-After`."),
};
