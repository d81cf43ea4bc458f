import { z } from "zod";
import { harmless, section } from "../setting.js";

export const toolOutputSettings = {
  truncation: section({
    max_tokens: harmless(
      z.int().min(500).default(50_000).describe("The most of one tool result that the model is given."),
    ),
    all_tools: harmless(
      z.boolean().default(false).describe("Also shorten file reads, sub-agents' results and all other tools."),
    ),
  }),
};
