import { z } from "zod";
import { harmless } from "../setting.js";

export const toolHookSettings = {
  hashline: z
    .boolean()
    .optional()
    .describe(
      "Edits by LINE#ID anchors. Unset: on where the host's edit tool can be replaced. `true` also adds the MCP tools `cortex_read` and `cortex_edit` on other hosts.",
    ),
  truncation: z
    .object({
      max_tokens: harmless(
        z.int().min(500).default(50_000).describe("The most of one tool result that the model is given."),
      ),
      all_tools: harmless(
        z.boolean().default(false).describe("Also shorten file reads, sub-agents' results and all other tools."),
      ),
    })
    .prefault({}),
  comment_checker: z
    .object({
      custom_prompt: z.string().max(2000).optional().describe("Replaces the advice that follows the flagged comments."),
    })
    .prefault({}),
  task_system: z
    .boolean()
    .default(false)
    .describe("Refuse the whole-list todo tool, for those who track work with task tools."),
  tmux: z
    .object({
      enabled: z.boolean().default(false).describe("Track the agent's `cortex-*` tmux sessions, and end them with it."),
    })
    .prefault({}),
};
