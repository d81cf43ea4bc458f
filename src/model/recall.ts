import { z } from "zod";
import { idSchema, timeSchema, writtenBySchema } from "./fields.js";
import { scopeStatusSchema } from "./scope.js";

const kind = z.enum(["source", "episode", "memory"]);

export const freshnessSchema = z.enum(["fresh", "stale", "missing"]);

const explanationSchema = z
  .object({
    matched: z
      .array(z.string())
      .describe("The query's words that the hit holds; `~` marks one that it only comes near."),
    signals: z.record(z.string(), z.number()).describe("What each signal added to the score."),
    context: z.string().describe("`included`, or why the context for this query leaves the hit out."),
  })
  .meta({ id: "Explanation" });

const hitSchema = z
  .object({
    kind,
    id: idSchema,
    source_id: z.string().optional(),
    session_id: z.string().optional(),
    author: z.string().optional(),
    written_by: writtenBySchema,
    title: z.string().optional(),
    type: z.string().optional(),
    time: timeSchema.describe("When the source occurred or the memory was last changed."),
    content: z.string(),
    passage: z.string().optional().describe("In a search, the part of a long `content` that matches best."),
    score: z.number().describe("Higher is better."),
    freshness: freshnessSchema.optional().describe("On a memory that cites code, when the request names a directory."),
    later: z
      .array(z.object({ id: idSchema, time: timeSchema, content: z.string() }))
      .optional()
      .describe("The user's later prompts that overturn it, oldest first."),
    unmerged_branch: z
      .string()
      .optional()
      .describe("Its branch, when the checkout at `directory` does not contain that."),
    explanation: explanationSchema.optional(),
  })
  .meta({ id: "Hit", description: "One source, episode or memory. An episode has the id of its first source." });

const leftOutSchema = hitSchema
  .pick({ kind: true, id: true, title: true })
  .extend({ reason: z.string() })
  .meta({ id: "LeftOut", description: "What matches the query but is not among the hits." });

const querySchema = z.object({
  query: z.string().describe("Any text. One that is too long is trimmed, never refused."),
  directory: z.string().optional().describe("A folder of the caller's working tree, to check citations against."),
});

export const searchRequestSchema = querySchema.extend({
  limit: z.int().min(1).optional().describe("Default 10, at most 100."),
  kind: kind.exclude(["episode"]).optional(),
  type: z.string().optional().describe("Only memories of this type."),
  personal: z.boolean().optional().describe("Only personal memories, or only shared ones."),
  explain: z.boolean().optional().describe("Adds `explanation` and `left_out`."),
});

export const searchResultSchema = z
  .object({
    hits: z.array(hitSchema),
    mode: z.enum(["keyword", "hybrid"]),
    left_out: z.array(leftOutSchema).optional(),
    scope: scopeStatusSchema,
  })
  .meta({ id: "Recall" });

export const contextRequestSchema = querySchema.extend({
  max_bytes: z.int().min(1).optional().describe("The budget for the whole text. Default: `recall.max_bytes`."),
  session: z
    .object({ id: z.string(), since: z.string().optional() })
    .optional()
    .describe("Leaves out this session's own sources, or with `since` only those from that time on."),
  exclude: z
    .array(z.object({ kind, id: idSchema }))
    .optional()
    .describe("What the caller already has."),
});

export const contextResultSchema = z
  .object({
    status: z.enum(["ready", "empty"]),
    content: z.string().describe("Framed as untrusted history and ready for a prompt; empty when nothing is relevant."),
    content_bytes: z.int(),
    items: z.array(hitSchema).describe("Each with the `content` that is shown, which for a long one is an excerpt."),
    scope: scopeStatusSchema,
  })
  .meta({ id: "Context" });

export type Freshness = z.infer<typeof freshnessSchema>;
export type Explanation = z.infer<typeof explanationSchema>;
export type Hit = z.infer<typeof hitSchema>;
export type LeftOut = z.infer<typeof leftOutSchema>;
export type SearchQuery = z.infer<typeof searchRequestSchema>;
export type SearchResult = z.infer<typeof searchResultSchema>;
export type ContextQuery = z.infer<typeof contextRequestSchema>;
export type ContextResult = z.infer<typeof contextResultSchema>;
