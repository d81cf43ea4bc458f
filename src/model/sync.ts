// The two requests of sync. Entries are checked one by one, later, so that a bad one is refused alone.

import { z } from "zod";
import { authorSchema, writerSchema } from "./author.js";
import { RIGHTS } from "./rights.js";

export const PROTOCOL = 2;
export const PAGE_ENTRIES = 500;
/** A page ends with the entry that takes it past this. */
export const PAGE_BYTES = 2 * 1024 * 1024;
const MAX_SCOPES = 20_000;

/** A laptop shows this message as it is, so each version words it for a laptop of any other. */
const protocol = z.literal(PROTOCOL, {
  error: ({ input }) =>
    `this server speaks version ${PROTOCOL} of sync; upgrade Cortex on ${Number(input) > PROTOCOL ? "the server" : "this laptop"}`,
});

/** Names one change in one scope's log on the server. */
const mark = z.string().regex(/^\d{1,15}\.\d{1,15}$/);

const cursor = z.object({
  scope_id: z.string(),
  pulled: mark.nullable().describe("The last change that the caller has."),
  newest: mark.nullable().describe("The newest mark that the caller was given; the server must still have it."),
});

export const pullSchema = z.object({
  protocol,
  globs: z.array(z.string().max(1024)).max(1000).describe("The scopes to pull, whether or not they have a cursor."),
  sources: z.boolean(),
  limit: z.int().min(1).max(PAGE_ENTRIES).optional(),
  cursors: z.array(cursor).max(MAX_SCOPES),
});

const pulledScope = z.object({
  scope_id: z.string(),
  access: z.enum(RIGHTS).nullable().describe("The caller's highest right. Without one, nothing more is said."),
  known: z.boolean().optional(),
  merged_into: z.string().optional(),
  lost: z.boolean().optional().describe("The newest mark is gone: this server is another one, or was restored."),
  held: z.int().optional().describe("For an admin: how many removals wait."),
  page: z.object({ entries: z.array(z.unknown()), pulled: mark, newest: mark }).optional(),
});

export const pulledSchema = z.object({
  scopes: z.array(pulledScope),
  more: z.boolean(),
  writer: writerSchema.optional().describe("The caller."),
});

export const pushSchema = cursor.extend({ protocol, entries: z.array(z.unknown()).max(PAGE_ENTRIES) });

const refusal = z.object({
  index: z.int().min(0),
  reason: z.string(),
  home: z.string().optional().describe("The other scope that holds the row."),
  final: z.boolean().optional().describe("The token may not do this, so the sender takes the change back."),
});

export const pushedSchema = z.discriminatedUnion("outcome", [
  z.object({
    outcome: z.literal("stored"),
    applied: z.int().describe("How many entries were news."),
    refused: z.array(refusal),
    authors: z
      .array(authorSchema.extend({ index: z.int().min(0) }))
      .default([])
      .describe("What was recorded for each new entry."),
    newest: mark.nullable(),
    caught_up: z.boolean().describe("The log holds nothing else since `pulled`, which may move to `newest`."),
  }),
  z.object({ outcome: z.literal("stale").describe("Nothing was stored. A pull says why.") }),
]);

export type Pull = z.infer<typeof pullSchema>;
export type Pulled = z.infer<typeof pulledSchema>;
export type PulledScope = z.infer<typeof pulledScope>;
export type Push = z.infer<typeof pushSchema>;
export type Pushed = z.infer<typeof pushedSchema>;
export type Refusal = z.infer<typeof refusal>;
