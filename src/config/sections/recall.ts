import { z } from "zod";
import { harmless, section } from "../setting.js";

export const recallSettings = {
  model_dir: z.string().optional().describe("Where embedding models are kept. Unset: `models/` in the data folder."),
  recall: section({
    max_bytes: harmless(
      z.int().min(256).max(9500).default(4000).describe("The budget of the context that a prompt gets."),
    ),
    brief_bytes: harmless(
      z.int().min(0).max(1500).default(1500).describe("The budget of the brief that opens a session; 0 turns it off."),
    ),
  }),
  embeddings: section({
    enabled: z.boolean().default(true).describe("False keeps recall in keyword mode, even with a model at hand."),
    url: z
      .url({ protocol: /^https?$/ })
      .optional()
      .describe(
        "An OpenAI-compatible API, such as `http://127.0.0.1:11434/v1`, in place of the local model. It is sent items and queries.",
      ),
    model: z.string().default("text-embedding-3-small").describe("The model to ask that API for."),
    api_key: z.string().optional().describe("The bearer token for that API."),
    related: z
      .number()
      .gt(0)
      .lt(1)
      .default(0.5)
      .describe("The cosine from which that API's model means that two texts are about the same thing."),
  }),
};

/** What recall may add to a prompt. The hook, `cortex context` and the dashboard's preview all go by it. */
export const recallBudget = ({ recall, injection }: Record<"recall" | "injection", { max_bytes: number }>): number =>
  Math.min(recall.max_bytes, injection.max_bytes);
