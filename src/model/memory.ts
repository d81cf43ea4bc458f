import { z } from "zod";
import { clipBytes } from "../text/clip.js";
import { redact } from "../text/redact.js";
import { citationSchema } from "./citation.js";
import { body, headSchema, label, MAX_MEMORY_BYTES, syncedText, timeSchema, writtenBySchema } from "./fields.js";

export const MEMORY_TYPES = [
  "manual",
  "decision",
  "constraint",
  "preference",
  "fact",
  "architecture",
  "bugfix",
  "pattern",
  "config",
  "discovery",
  "learning",
  "experience",
  "session_summary",
  "passive",
  "tool_use",
] as const;

export const ORIGINS = ["manual", "ai", "auto", "import"] as const;

const word = z.string().trim().toLowerCase();

const normaliseTopic = (key: string): string => clipBytes(redact(key).trim().toLowerCase().replace(/\s+/g, "-"), 120);

const MAX_TITLE = 200;
const MAX_TAG = 128;

/** Everything that one revision fixes. */
export const memoryStateSchema = z.object({
  title: z.string(),
  content: z.string(),
  type: z.enum(MEMORY_TYPES),
  /** A personal memory never leaves this machine. */
  personal: z.boolean(),
  topic_key: z.string(),
  confidence: z.number().min(0).max(1),
  origin: z.enum(ORIGINS),
  tags: z.array(z.string()),
  citations: z.array(citationSchema),
  /** The `source_id` of each source in the scope that the memory rests on. */
  evidence: z.array(label()),
  retired: z.boolean(),
});

const stored = memoryStateSchema.shape;

/** The limits that hold for a caller and for another machine alike, because redaction does not change them. */
const bounded = memoryStateSchema.extend({
  topic_key: z.string().max(1024).transform(normaliseTopic),
  citations: stored.citations.max(16),
  evidence: stored.evidence.max(64),
});

/** What a caller can say about a memory. Parsing redacts, so nothing past this schema sees a secret. */
export const memoryFieldsSchema = bounded
  .omit({ retired: true })
  .partial()
  .extend({
    title: label(MAX_TITLE).transform(redact),
    content: body(MAX_MEMORY_BYTES).transform(redact),
    type: word.pipe(stored.type).optional(),
    origin: word.pipe(stored.origin).optional(),
    tags: z.array(label(MAX_TAG).transform(redact)).max(64).optional(),
  });

export const syncedMemoryStateSchema = bounded.extend({
  title: syncedText(MAX_TITLE),
  content: syncedText(MAX_MEMORY_BYTES).refine((text) => text.trim() !== "", "must not be blank"),
  personal: z.literal(false, "a personal memory is never synced"),
  tags: z.array(syncedText(MAX_TAG)).max(64),
});

export const memorySchema = headSchema.extend({
  ...memoryStateSchema.omit({ retired: true }).shape,
  session_id: z.string(),
  retired_at: timeSchema.optional(),
});

export const saveResultSchema = z.object({ status: z.enum(["created", "updated", "duplicate"]) });

export const revisionSchema = memoryStateSchema.extend({
  uuid: z.string(),
  revision: z.int(),
  parent_uuid: z.string().nullable(),
  reason: z.string(),
  written_by: writtenBySchema,
  created_at: z.string(),
});

export type MemoryState = z.infer<typeof memoryStateSchema>;
export type MemoryFields = z.input<typeof memoryFieldsSchema>;
export type Memory = z.infer<typeof memorySchema>;
export type SavedMemory = Memory & z.infer<typeof saveResultSchema>;
export type Revision = z.infer<typeof revisionSchema>;

export const BLANK_STATE: Omit<MemoryState, "title" | "content"> = {
  type: "manual",
  personal: false,
  topic_key: "",
  confidence: 1,
  origin: "manual",
  tags: [],
  citations: [],
  evidence: [],
  retired: false,
};
