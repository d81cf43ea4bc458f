import { z } from "zod";
import { body, label, MAX_MEMORY_BYTES } from "../model/fields.js";
import type { MemoryRow } from "../store/memories.js";
import { type PublicId, publicId, type Store } from "../store/store.js";
import { clipBytes } from "../text/clip.js";
import { redact } from "../text/redact.js";
import { type Citation, citationSchema } from "./citation.js";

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

/** What a caller can say about a memory. Parsing redacts, so nothing past this schema sees a secret. */
export const memoryFieldsSchema = z.object({
  title: label(200).transform(redact),
  content: body(MAX_MEMORY_BYTES).transform(redact),
  type: word.pipe(z.enum(MEMORY_TYPES)).optional(),
  /** A personal memory never leaves this machine. */
  personal: z.boolean().optional(),
  topic_key: z.string().max(1024).transform(normaliseTopic).optional(),
  confidence: z.number().min(0).max(1).optional(),
  origin: word.pipe(z.enum(ORIGINS)).optional(),
  tags: z.array(label(128).transform(redact)).max(64).optional(),
  citations: z.array(citationSchema).max(16).optional(),
  /** The `source_id` of each source in the scope that the memory rests on. */
  evidence: z.array(label()).max(64).optional(),
});

export type MemoryFields = z.input<typeof memoryFieldsSchema>;

/** On the wire, a memory's own `scope` field is `project` or `personal`. */
export const isPersonal = (scope?: string | null): boolean | undefined =>
  scope ? scope.trim().toLowerCase() === "personal" : undefined;

/** Everything that one revision fixes. */
export interface MemoryState extends Required<z.output<typeof memoryFieldsSchema>> {
  retired: boolean;
}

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

/** A memory as every door shows it. `project`, `scope` and `source` are the names that existing clients know. */
export interface Memory {
  id: PublicId;
  uuid: string;
  revision: number;
  title: string;
  content: string;
  type: string;
  scope_id: string;
  project: string;
  scope: "project" | "personal";
  session_id: string;
  topic_key: string;
  confidence: number;
  source: string;
  tags: string[];
  citations: Citation[];
  evidence: string[];
  created_at: string;
  updated_at: string;
  retired_at?: string;
}

export function stateOf(row: MemoryRow): MemoryState {
  return {
    title: row.title,
    content: row.content,
    type: row.type as MemoryState["type"],
    personal: row.personal === 1,
    topic_key: row.topic_key,
    confidence: row.confidence,
    origin: row.origin as MemoryState["origin"],
    tags: JSON.parse(row.tags),
    citations: JSON.parse(row.citations),
    evidence: JSON.parse(row.evidence),
    retired: row.retired_at !== null,
  };
}

export function toMemory(store: Store, scopeId: string, row: MemoryRow): Memory {
  const { personal, origin, retired: _retired, ...state } = stateOf(row);
  return {
    id: publicId(store, row),
    uuid: row.uuid,
    revision: row.revision,
    ...state,
    scope_id: scopeId,
    project: scopeId,
    scope: personal ? "personal" : "project",
    source: origin,
    session_id: row.session_id,
    created_at: row.created_at,
    updated_at: row.updated_at,
    ...(row.retired_at && { retired_at: row.retired_at }),
  };
}
