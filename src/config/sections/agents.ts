// Agents, their delegated tasks, and the models that they run on.
import { z } from "zod";
import { harmless, section } from "../setting.js";

const fallbackModels = z.array(
  z
    .string()
    .trim()
    .regex(/^[^\s/]+\/\S+$/, "must be provider/model"),
);

/** Names become file names and parts of agent names on every host. */
const name = z.string().regex(/^[\w][\w-]{0,39}$/, "must be up to 40 letters, digits, hyphens or underscores");
const model = z.string().trim().regex(/^\S+$/, "must be a model such as provider/model");

/** Lowest first. */
export const EFFORTS = ["minimal", "low", "medium", "high", "xhigh", "max"] as const;

const preset = {
  model: model.optional(),
  fallback_models: fallbackModels.optional(),
  effort: z.enum(EFFORTS).optional(),
  temperature: z.number().min(0).max(2).optional(),
  top_p: z.number().min(0).max(1).optional(),
  prompt_append: z.string().max(20_000).optional(),
};

const table = <S extends z.ZodType>(entry: S) =>
  z.record(name, entry, {
    error: (issue) => (issue.code === "invalid_key" ? `the name ${issue.issues[0]?.message}` : undefined),
  });

export const sourceUrl = z.url({ protocol: /^https?$/, error: "must be an http or https URL" });

export const agentSettings = {
  fallback_models: fallbackModels
    .default([])
    .describe("Models that take over, in order, when one is rate-limited, overloaded or out of quota."),
  fallback_cooldown_seconds: z
    .number()
    .min(0)
    .default(1800)
    .describe("How long a failed model rests when the provider sends no `Retry-After`."),
  agents: table(z.strictObject({ ...preset, category: name.optional(), allow_non_gpt_model: z.boolean().optional() }))
    .default({})
    .describe(
      "By agent: `model`, `fallback_models`, `effort`, `temperature`, `top_p`, `prompt_append`, and a `category` to inherit from.",
    ),
  categories: table(z.strictObject({ ...preset, description: z.string().max(200).optional() }))
    .default({})
    .describe("Presets for the worker, by name: the same keys as an agent's, and a `description`."),
  disabled_agents: z.array(z.string()).default([]).describe("Cortex's agents that are neither installed nor limited."),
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
  model_capabilities: section({
    enabled: z
      .boolean()
      .default(true)
      .describe("Uses the cache of model capabilities, and lowers or drops parameters that a model cannot take."),
    auto_refresh_on_start: z
      .boolean()
      .default(false)
      .describe("Refreshes the cache in the background when the runtime starts, and daily while it runs."),
    refresh_timeout_ms: z.int().min(1).max(600_000).default(5000).describe("How long a refresh may take."),
    source_url: sourceUrl
      .default("https://models.dev/api.json")
      .describe("Where a refresh gets a catalogue in the format of models.dev."),
  }),
};
