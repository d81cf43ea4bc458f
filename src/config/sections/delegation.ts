import { z } from "zod";
import { harmless, section } from "../setting.js";

export const delegationSettings = {
  delegation: section({
    max_concurrency: z.int().min(1).max(50).default(5).describe("Delegated tasks that run at once in a session."),
    max_depth: z.int().min(1).max(10).default(3).describe("How many levels of sub-agents there may be."),
    allowed_commands: z
      .array(z.string().trim().min(1))
      .default([])
      .describe('More commands that the executor may run to check work, each by its first words, such as "just ci".'),
  }),
  babysitting: section({
    timeout_ms: harmless(
      z.int().min(1).default(120_000).describe("After this long a silent background task is reported to its parent."),
    ),
  }),
};
