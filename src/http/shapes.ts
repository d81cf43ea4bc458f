// Replies, for the OpenAPI document. Each is tied to the type that the routes really return.
import { z } from "zod";
import type { Purged } from "../memory/purge.js";
import type { ScopeStatus, ScopeSummary } from "../memory/scopes.js";
import { citationSchema } from "../model/citation.js";
import type { Link } from "../model/link.js";
import { MEMORY_TYPES, type Memory } from "../model/memory.js";
import type { Prompt, SessionRecord } from "../model/session.js";
import type { Source } from "../model/source.js";

export const idShape = z.union([z.int(), z.string()]).describe("An integer locally, a UUID on the team server.");

export const statusShape = z.object({ status: z.string() });

export const scopeStatusShape = z.object({
  known: z.boolean(),
  similar: z.array(z.string()),
}) satisfies z.ZodType<ScopeStatus>;

export const purgedShape = z.object({ sources: z.int(), memories: z.int() }) satisfies z.ZodType<Purged>;

export const memoryShape = z
  .object({
    id: idShape,
    uuid: z.string(),
    revision: z.int(),
    title: z.string(),
    content: z.string(),
    type: z.enum(MEMORY_TYPES),
    scope_id: z.string(),
    project: z.string(),
    scope: z.enum(["project", "personal"]),
    session_id: z.string(),
    topic_key: z.string(),
    confidence: z.number(),
    source: z.string(),
    tags: z.array(z.string()),
    citations: z.array(citationSchema),
    evidence: z.array(z.string()),
    created_at: z.string(),
    updated_at: z.string(),
    retired_at: z.string().optional(),
  })
  .meta({ id: "Observation" }) satisfies z.ZodType<Memory>;

export const sourceShape = z.object({
  id: idShape,
  uuid: z.string(),
  position: z.int(),
  source_id: z.string(),
  content: z.string(),
  session_id: z.string().nullable(),
  author: z.string().nullable(),
  occurred_at: z.string(),
}) satisfies z.ZodType<Source>;

export const sessionShape = z.object({
  id: z.string(),
  project: z.string(),
  directory: z.string(),
  started_at: z.string(),
  ended_at: z.string().optional(),
  summary: z.string().optional(),
}) satisfies z.ZodType<SessionRecord>;

export const promptShape = z.object({
  id: idShape,
  content: z.string(),
  project: z.string(),
  session_id: z.string(),
  created_at: z.string(),
}) satisfies z.ZodType<Prompt>;

export const linkShape = z.object({
  id: idShape,
  from_obs_id: idShape,
  to_obs_id: idShape,
  relation_type: z.string(),
  weight: z.number(),
  confidence: z.number(),
  source: z.string().optional(),
  reasoning: z.string().optional(),
  created_at: z.string(),
}) satisfies z.ZodType<Link>;

export const scopeSummaryShape = z.object({
  scope_id: z.string(),
  aliases: z.array(z.string()),
  sources: z.int(),
  memories: z.int(),
  retired: z.int(),
  links: z.int(),
  sessions: z.int(),
  active_sessions: z.int(),
}) satisfies z.ZodType<ScopeSummary>;
