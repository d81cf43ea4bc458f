import { z } from "zod";
import type { Envelope, EnvelopeImported } from "../../replication/archive/envelope.js";
import { MIB, optionalScope, type Route, route, scopeFields } from "../route.js";
import { memoryShape, promptShape, sessionShape } from "../shapes.js";

const envelopes = () => import("../../replication/archive/envelope.js");
const rows = z.array(z.unknown()).nullish();

export const archiveRoutes: Route[] = [
  route({
    method: "GET",
    path: "/api/export",
    summary: "Export the sessions, active memories and prompts of a scope, or of all that the caller may read",
    legacy: true,
    query: z.object(scopeFields),
    response: z.object({
      version: z.literal("0.1.0"),
      exported_at: z.string(),
      sessions: z.array(sessionShape),
      observations: z.array(memoryShape),
      prompts: z.array(promptShape),
    }) satisfies z.ZodType<Envelope>,
    handle: async ({ cortex, query }) => (await envelopes()).exportEnvelope(cortex.ledger, optionalScope(query)),
  }),
  route({
    method: "POST",
    path: "/api/import",
    summary: "Import what /api/export gives, each row into its project or all into scope_id; a repeat adds nothing",
    legacy: true,
    maxBytes: 10 * MIB,
    query: z.object(scopeFields),
    body: z.looseObject({ sessions: rows, observations: rows, prompts: rows }),
    response: z.object({
      sessions_imported: z.int(),
      observations_imported: z.int(),
      prompts_imported: z.int(),
      skipped: z.int(),
      problems: z.array(z.object({ place: z.string(), message: z.string() })),
    }) satisfies z.ZodType<EnvelopeImported>,
    handle: async ({ cortex, body, query }) =>
      (await envelopes()).takeEnvelope(cortex.ledger, body, optionalScope(query)),
  }),
];
