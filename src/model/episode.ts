import { z } from "zod";
import { idSchema, timeSchema, writtenBySchema } from "./fields.js";
import { sourceSchema } from "./source.js";

export const episodeSchema = z
  .object({
    id: idSchema.describe("The id of its first source."),
    session_id: z.string(),
    started_at: timeSchema,
    ended_at: timeSchema,
    request: z.string().describe("What was asked, on one line. Empty when prompts are not kept."),
    outcome: z.string().describe("What the agent reported, on one line. Empty when it reported nothing."),
    outcome_id: idSchema.optional().describe("The source that holds the whole report."),
    files: z.array(z.string()),
    checks: z
      .array(z.object({ command: z.string(), failed: z.boolean() }))
      .describe("The tests, linters and builds that were run, each with how it ended the last time."),
    errors: z.array(z.string()),
    branch: z.string().optional(),
    commits: z.array(z.object({ id: z.string(), subject: z.string() })),
  })
  .meta({ id: "Episode", description: "One task in a session." });

export const sessionHistorySchema = z
  .object({
    session_id: z.string(),
    host: z.string().optional(),
    written_by: writtenBySchema,
    started_at: timeSchema,
    ended_at: timeSchema.describe("The time of its last source."),
    source_count: z.int(),
    episodes: z.array(episodeSchema),
  })
  .meta({ id: "SessionHistory" });

export const sessionPageSchema = sessionHistorySchema
  .extend({
    sources: z.array(sourceSchema).describe("Prompts, replies and actions, in the order in which they happened."),
    cited: idSchema.optional().describe("The source that was asked for."),
    offset: z.int().describe("How many of the session's sources come before this page."),
    previous_offset: z.int().optional(),
    next_offset: z.int().optional(),
  })
  .meta({ id: "SessionPage" });

const authorshipSchema = episodeSchema
  .extend({
    edit_id: idSchema.describe("The source that records the edit."),
    edited_at: timeSchema,
    path: z.string().describe("The file's name at that time."),
    follow_up: z.string().optional().describe("The later prompt of the episode that led to the edit."),
    reason: z.string().describe("What the agent reported after the edit. Empty when it reported nothing."),
  })
  .meta({ id: "Authorship" });

export const whySchema = z
  .object({
    path: z.string(),
    line: z.int().optional(),
    sessions: z.array(authorshipSchema).describe("One entry for each episode, newest first. Empty when none is known."),
  })
  .meta({ id: "Why" });

export type EpisodeView = z.infer<typeof episodeSchema>;
export type SessionHistory = z.infer<typeof sessionHistorySchema>;
export type SessionPage = z.infer<typeof sessionPageSchema>;
export type Authorship = z.infer<typeof authorshipSchema>;
export type Why = z.infer<typeof whySchema>;
