import { z } from "zod";
import { harmless } from "../setting.js";

export const sessionHookSettings = {
  continuation: z
    .object({
      max_turns: z.int().min(0).max(150).default(50).describe("Automatic turns after one prompt of the user's."),
      max_minutes: z.number().positive().max(1440).default(120).describe("How long after the first they may start."),
      max_tokens: z
        .int()
        .positive()
        .default(30_000_000)
        .describe("Context tokens, cached ones too, that those turns may read, where the host reports them."),
    })
    .prefault({}),
  keywords: z
    .object({
      search: harmless(z.boolean().default(false).describe('Words such as "find" and "where is" enter search mode.')),
      analyze: harmless(z.boolean().default(false).describe('Words such as "debug" and "review" enter analyze mode.')),
    })
    .prefault({}),
  compaction: z
    .object({
      warn_at: z.number().min(0.1).max(1).default(0.7).describe("The share of the window at which the model is told."),
      compact_at: z.number().min(0.3).max(1).default(0.78).describe("The share at which the history is summarised."),
    })
    .prefault({}),
  notification: z
    .object({
      command: z
        .array(z.string().min(1))
        .default([])
        .describe("A program and its arguments, given the title and the text, in place of the system's notifier."),
      force_enable: z.boolean().default(false).describe("Notify even when the host has another notifier."),
    })
    .prefault({}),
  update: z
    .object({
      url: z
        .url({ protocol: /^https?$/ })
        .optional()
        .describe('A JSON document with the newest "version". Unset: Cortex never looks for updates.'),
    })
    .prefault({}),
  claude_code: z
    .object({
      hooks: z.boolean().default(true).describe("Run the hooks of Claude Code's settings files on the other hosts."),
    })
    .prefault({}),
};
