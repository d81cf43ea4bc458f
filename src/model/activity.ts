import { z } from "zod";
import { idSchema, timeSchema } from "./fields.js";

export const GIVEN_KINDS = ["memory", "source", "handoff"] as const;

const givenSchema = z.object({
  kind: z.enum(GIVEN_KINDS),
  id: idSchema,
  revision: z.int().optional().describe("The revision that was given. A source has none."),
});

export const givenTextSchema = givenSchema
  .extend({ text: z.string().nullable().describe("The start of its text, read now. Null once it is erased.") })
  .meta({ id: "Given", description: "Something that the hooks gave to a model." });

const countsSchema = z.object({
  prompts: z.int(),
  recalls: z.int().describe("How often memories or past work were given."),
  saves: z.int().describe("Memories saved or edited, by any means."),
  blocks: z.int().describe("Tool calls and prompts that a hook refused."),
  handoffs: z.int().describe("How often a session was told of unfinished work."),
  handoffs_written: z.int(),
  bytes: z.int().describe("All text that hooks added for the model."),
  recall_bytes: z.int().describe("The part of `bytes` that was memories, past work and handoffs."),
});

export const activitySchema = z
  .object({
    scope_id: z.string(),
    since: timeSchema,
    totals: countsSchema,
    days: z
      .array(countsSchema.extend({ day: z.string().describe("`2026-03-02`, in this machine's time zone.") }))
      .describe("Oldest first. A day on which nothing happened is left out."),
    memories: z
      .array(z.object({ id: idSchema, title: z.string(), times: z.int(), last_at: timeSchema }))
      .describe("The memories that were given, the most frequent first."),
    blockers: z.array(z.object({ hook: z.string(), times: z.int() })),
    sessions: z
      .array(z.object({ session_id: z.string(), host: z.string(), bytes: z.int(), last_at: timeSchema }))
      .describe("The most recently active first."),
  })
  .meta({ id: "Activity" });

export const turnActivitySchema = z
  .object({
    turn: z.int().describe("1 for the user's first prompt, and 0 for what came before it."),
    time: timeSchema,
    bytes: z.int(),
    given: z.array(givenTextSchema),
    blocked: z.array(
      z.object({
        time: timeSchema,
        hook: z.string(),
        tool: z.string().optional().describe("Absent when the prompt itself was refused."),
        reason: z.string().optional().describe("Only while the event's trace is kept."),
        subject: z.string().optional().describe("The command, files or prompt that was refused. Kept like `reason`."),
      }),
    ),
  })
  .meta({ id: "TurnActivity" });

export const blockSchema = z
  .object({
    time: timeSchema,
    session_id: z.string(),
    host: z.string(),
    hook: z.string(),
    tool: z.string().optional().describe("Absent when the prompt itself was refused."),
    subject: z.string().optional().describe("The command, files or prompt that was refused."),
    reason: z.string().optional(),
  })
  .meta({ id: "Block" });

export const unusedMemoriesSchema = z.object({
  total: z.int(),
  memories: z.array(z.object({ id: idSchema, title: z.string(), created_at: timeSchema })).describe("The oldest."),
});

export type Block = z.infer<typeof blockSchema>;
export type UnusedMemories = z.infer<typeof unusedMemoriesSchema>;
export type Given = z.infer<typeof givenSchema>;
export type GivenText = z.infer<typeof givenTextSchema>;
export type Counts = z.infer<typeof countsSchema>;
export type Activity = z.infer<typeof activitySchema>;
export type TurnActivity = z.infer<typeof turnActivitySchema>;

const LETTERS = { memory: "#", source: "s", handoff: "h" };

/** As it is cited and typed: `#12`, `s12` or `h12`. */
export const givenHandle = ({ kind, id }: Given): string => `${LETTERS[kind]}${id}`;
