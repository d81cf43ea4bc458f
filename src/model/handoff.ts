import { z } from "zod";
import { headSchema, label, MAX_MEMORY_BYTES, prose, syncedText, syncedTextOrBlank } from "./fields.js";

export const HANDOFF_STATUSES = ["open", "accepted", "asked", "declined", "closed"] as const;
export const OUTCOMES = ["succeeded", "partial", "blocked", "failed", "cancelled"] as const;
/** Work that someone may still take up. */
export const UNFINISHED: readonly HandoffStatus[] = ["open", "accepted", "asked"];

export type HandoffStatus = (typeof HANDOFF_STATUSES)[number];

const place = z.object({
  branch: label().optional(),
  commit: z
    .string()
    .regex(/^[0-9a-f]{7,64}$/)
    .optional(),
});

function stateWith(text: z.ZodType<string, string>) {
  const texts = z.array(text);
  return z.object({
    objective: text,
    progress: z.array(
      z.object({
        claim: text,
        /** `verified` says that the evidence existed when the claim was made, not that the claim is true. */
        basis: z.enum(["declared", "verified"]),
        evidence: text.optional(),
      }),
    ),
    blockers: texts,
    next_step: text.optional(),
    omissions: texts,
    branch: text.optional(),
    commit: place.shape.commit,
    /** These four come from the hooks. */
    host: text.optional(),
    todos: texts,
    files: texts,
    tests: z.array(z.object({ command: text, result: z.enum(["passed", "failed", "unknown"]) })),
    /** The `source_id`s of the prompt that began the task and of the last reply. A checkpoint copies neither. */
    request_source: text.optional(),
    reply_source: text.optional(),
    /** A checkpoint's task within its session, and the UUID of the handoff that has its objective. */
    task: text.optional(),
    continues: text.optional(),
    /** The machine, or on a team server the token, that wrote or accepted it. Only its writes to the line revise it. */
    owner: text.optional(),
    /** From the receiver. */
    note: text.optional(),
    outcome: z.enum(OUTCOMES).optional(),
  });
}

export const handoffStateSchema = stateWith(z.string());

/** A handoff takes over what the hooks gathered, which has wider limits than what a caller may type. */
export const syncedHandoffStateSchema = z.lazy(() =>
  stateWith(syncedTextOrBlank(MAX_MEMORY_BYTES)).extend({
    ...place.shape,
    objective: syncedText(MAX_MEMORY_BYTES),
  }),
);

export const handoffSchema = headSchema
  .extend({
    line: z.string(),
    status: z.enum(HANDOFF_STATUSES),
    automatic: z.boolean().describe("A checkpoint that the hooks keep for a session."),
    session_id: z.string().optional(),
    ...handoffStateSchema.shape,
    reply: z.string().optional().describe("The agent's last reply about this work, where this database has it."),
    from_elsewhere: z.boolean().optional().describe("It belongs to another person or machine."),
    looks_finished: z
      .boolean()
      .optional()
      .describe("A session took it up and left nothing open, but nobody closed it."),
  })
  .meta({ id: "Handoff" });

const text = prose(8192);
const texts = z.array(text).max(64);

export const handoffFieldsSchema = z.object({
  objective: text.optional(),
  progress: z
    .array(z.union([text, z.object({ claim: text, evidence: label(1024).optional() })]))
    .max(64)
    .optional()
    .describe(
      "A claim is verified when it cites evidence: `#12`, `s12`, a source id or `PATH:FROM-TO`. A string may end in ` @ EVIDENCE`.",
    ),
  blockers: texts.optional().describe("An empty list clears them."),
  next_step: text.optional(),
  omissions: texts.optional(),
  ...place.shape,
});

export const responseSchema = z.object({
  action: z.enum(["accept", "ask", "decline", "close"]),
  note: text.optional().describe("The question, the reason, or how it ended."),
  outcome: z.enum(OUTCOMES).optional().describe("For `close`; the default is `succeeded`."),
});

export type HandoffState = z.infer<typeof handoffStateSchema>;
export type Claim = HandoffState["progress"][number];
export type Handoff = z.infer<typeof handoffSchema>;

export const EMPTY_HANDOFF: Omit<HandoffState, "objective"> = {
  progress: [],
  blockers: [],
  omissions: [],
  todos: [],
  files: [],
  tests: [],
};
