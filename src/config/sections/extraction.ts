import { z } from "zod";
import { section } from "../setting.js";

export const extractionSettings = {
  extraction: section({
    model: z.string().optional().describe("The model for `cortex extract`. Unset: no model is ever called."),
    provider: z.enum(["openai", "anthropic"]).default("openai").describe("The API that it speaks."),
    url: z.url().optional().describe("Its base URL, ending in `/v1`. Unset: the provider's own."),
    api_key: z.string().optional().describe("Its key."),
    every_minutes: z
      .number()
      .positive()
      .optional()
      .describe("Also extract from every scope this often. Unset: only on request."),
    window_bytes: z.int().min(1000).max(500_000).default(24_000).describe("The most text in one call."),
    daily_tokens: z.int().min(0).default(200_000).describe("No call is made that could take a UTC day past this."),
  }),
};
