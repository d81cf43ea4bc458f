// What a server says about itself and its machine.

import { z } from "zod";
import { freshnessSchema } from "./recall.js";
import { RIGHTS } from "./rights.js";

export const statusSchema = z.object({ status: z.string() });

export const failureSchema = z.object({ error: z.string(), code: z.string() }).meta({ id: "Error" });

export const serverFactsSchema = z.object({
  version: z.string(),
  role: z.enum(RIGHTS),
  tenant: z.string().optional(),
  database: z.object({
    engine: z.enum(["SQLite", "PostgreSQL"]),
    location: z.string().optional().describe("For an admin only."),
  }),
  memory_types: z.array(z.string()),
});

export const scopeFolderSchema = z.object({
  directory: z.string().optional(),
  known: z.array(z.string()).describe("The folders that the scope was used in."),
  max_bytes: z.int().describe("What recall may add to a prompt there."),
});

export const checkedCitationsSchema = z.object({
  directory: z.string().optional().describe("Unset when no folder of the scope is known."),
  citations: z.array(freshnessSchema).describe("In the order of the memory's citations."),
});

export const gatewayServerSchema = z.object({
  name: z.string(),
  tier: z.literal([1, 2, 3]),
  file: z.string().nullable(),
  skill: z.string().optional(),
  transport: z.enum(["stdio", "http", "sse"]).optional(),
  target: z.string().optional().describe("The command line or address, masked."),
  values: z.record(z.string(), z.string()).optional().describe("Its variables or headers, masked."),
  state: z.enum(["idle", "running", "failed", "untrusted", "disabled", "invalid", "host"]),
  reason: z.string().optional(),
  failed_at: z.string().optional().describe("When it last could not start, or crashed."),
  pids: z.array(z.int()),
});

export const tokenSchema = z.object({
  id: z.string(),
  tenant: z.string(),
  name: z.string(),
  role: z.string(),
  scopes: z.array(z.string()),
  created_at: z.date(),
  expires_at: z.date().nullable(),
  revoked_at: z.date().nullable(),
});

export const auditEntrySchema = z.object({
  id: z.string(),
  time: z.date(),
  tenant: z.string(),
  token_id: z.string().nullable(),
  action: z.string(),
  scope_id: z.string().nullable(),
  target: z.string().nullable(),
  targets: z.array(z.string()).nullable().describe("The rows in a push, whether stored or refused."),
  status: z.int(),
  request_id: z.string().nullable(),
});

export type ServerFacts = z.infer<typeof serverFactsSchema>;
export type ScopeFolder = z.infer<typeof scopeFolderSchema>;
export type CheckedCitations = z.infer<typeof checkedCitationsSchema>;
