import { z } from "zod";
import { harmless } from "../setting.js";

/** Names become file names and parts of agent names on every host. */
const name = z.string().regex(/^[\w][\w-]{0,39}$/, "must be up to 40 letters, digits, hyphens or underscores");
const model = z.string().trim().regex(/^\S+$/, "must be a model such as provider/model");

/** Lowest first. */
export const EFFORTS = ["minimal", "low", "medium", "high", "xhigh", "max"] as const;

const preset = {
  model: model.optional(),
  fallback_models: z
    .array(
      z
        .string()
        .trim()
        .regex(/^[^\s/]+\/\S+$/, "must be provider/model"),
    )
    .optional(),
  effort: z.enum(EFFORTS).optional(),
  temperature: z.number().min(0).max(2).optional(),
  top_p: z.number().min(0).max(1).optional(),
  prompt_append: z.string().max(20_000).optional(),
};

const table = <S extends z.ZodType>(entry: S) =>
  z.record(name, entry, {
    error: (issue) => (issue.code === "invalid_key" ? `the name ${issue.issues[0]?.message}` : undefined),
  });

export const agentSettings = {
  agents: table(z.strictObject({ ...preset, category: name.optional(), allow_non_gpt_model: z.boolean().optional() }))
    .default({})
    .describe(
      "By agent: `model`, `fallback_models`, `effort`, `temperature`, `top_p`, `prompt_append`, and a `category` to inherit from.",
    ),
  categories: table(z.strictObject({ ...preset, description: z.string().max(200).optional() }))
    .default({})
    .describe("Presets for the worker, by name: the same keys as an agent's, and a `description`."),
  disabled_agents: z.array(z.string()).default([]).describe("Cortex's agents that are neither installed nor limited."),
  delegation: z
    .object({
      max_concurrency: z.int().min(1).max(50).default(5).describe("Delegated tasks that run at once in a session."),
      max_depth: z.int().min(1).max(10).default(3).describe("How many levels of sub-agents there may be."),
      allowed_commands: z
        .array(z.string().trim().min(1))
        .default([])
        .describe('More commands that the executor may run to check work, each by its first words, such as "just ci".'),
    })
    .prefault({}),
  babysitting: z
    .object({
      timeout_ms: harmless(
        z.int().min(1).default(120_000).describe("After this long a silent background task is reported to its parent."),
      ),
    })
    .prefault({}),
};
