// What is made of past work, and how long it is kept.
import { z } from "zod";
import { harmless, section } from "../setting.js";

const days = z.int().min(0).max(36_500);

export const historySettings = {
  traces: section({
    max_events: z
      .int()
      .min(0)
      .default(5000)
      .describe("How many hook events are kept for `cortex hooks trace`; 0 keeps none."),
  }),
  handoffs: section({
    max_age_days: harmless(z.number().min(0).default(7).describe("Unfinished work older than this is not announced.")),
  }),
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
  retention: section({
    backups: z.int().min(0).max(100).default(3).describe("How many automatic backups are kept; 0 takes none."),
    source_days: days
      .default(0)
      .describe("Sources older than this many days are deleted, unless something cites them; 0 keeps them for ever."),
    trace_days: days
      .default(30)
      .describe("Hook traces older than this many days are deleted; 0 leaves only the limit of `traces.max_events`."),
  }),
};
