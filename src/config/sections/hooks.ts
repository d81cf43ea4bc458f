// What the hooks do in a session.
import { z } from "zod";
import { harmless, section } from "../setting.js";

export const hookSettings = {
  hashline: z
    .boolean()
    .optional()
    .describe(
      "Edits by LINE#ID anchors. Unset: on in the `strict` profile, where the host's edit tool can be replaced. `true` also adds the MCP tools `cortex_read` and `cortex_edit` on other hosts.",
    ),
  truncation: section({
    max_tokens: harmless(
      z.int().min(500).default(50_000).describe("The most of one tool result that the model is given."),
    ),
    all_tools: harmless(
      z.boolean().default(false).describe("Also shorten file reads, sub-agents' results and all other tools."),
    ),
  }),
  comment_checker: section({
    custom_prompt: z.string().max(2000).optional().describe("Replaces the advice that follows the flagged comments."),
  }),
  task_system: z
    .boolean()
    .default(false)
    .describe("Refuse the whole-list todo tool, for those who track work with task tools."),
  tmux: section({
    enabled: z.boolean().default(false).describe("Track the agent's `cortex-*` tmux sessions, and end them with it."),
  }),
  continuation: section({
    max_turns: z.int().min(0).max(150).default(50).describe("Automatic turns after one prompt of the user's."),
    max_minutes: z.number().positive().max(1440).default(120).describe("How long after the first they may start."),
    max_tokens: z
      .int()
      .positive()
      .default(30_000_000)
      .describe("Context tokens, cached ones too, that those turns may read, where the host reports them."),
  }),
  keywords: section({
    search: harmless(z.boolean().default(false).describe('Words such as "find" and "where is" enter search mode.')),
    analyze: harmless(z.boolean().default(false).describe('Words such as "debug" and "review" enter analyze mode.')),
  }),
  compaction: section({
    warn_at: z.number().min(0.1).max(1).default(0.7).describe("The share of the window at which the model is told."),
    compact_at: z.number().min(0.3).max(1).default(0.78).describe("The share at which the history is summarised."),
  }),
  notification: section({
    command: z
      .array(z.string().min(1))
      .default([])
      .describe("A program and its arguments, given the title and the text, in place of the system's notifier."),
    force_enable: z.boolean().default(false).describe("Notify even when the host has another notifier."),
  }),
  update: section({
    url: z
      .url({ protocol: /^https?$/ })
      .optional()
      .describe('A JSON document with the newest "version". Unset: Cortex never looks for updates.'),
  }),
};
