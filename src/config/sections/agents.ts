import { z } from "zod";
import { fallbackModels } from "./recovery.js";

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
};
