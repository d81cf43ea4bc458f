import { z } from "zod";
import { envelopeImportedSchema, envelopeSchema } from "../../model/wire.js";
import { MIB, optionalScope, type Route, route, scopeFields } from "../route.js";

const envelopes = () => import("../../replication/archive/envelope.js");
const rows = z.array(z.unknown()).nullish();

export const envelopeRoutes: Route[] = [
  route({
    method: "GET",
    path: "/api/export",
    summary: "Export the sessions, active memories and prompts of a scope, or of all that the caller may read",
    openWithNoAuth: true,
    query: z.object(scopeFields),
    response: envelopeSchema,
    handle: async ({ cortex, query }) => (await envelopes()).exportEnvelope(cortex.ledger, optionalScope(query)),
  }),
  route({
    method: "POST",
    path: "/api/import",
    summary: "Import what /api/export gives, each row into its project or all into scope_id; a repeat adds nothing",
    openWithNoAuth: true,
    maxBytes: 10 * MIB,
    query: z.object(scopeFields),
    body: z.looseObject({ sessions: rows, observations: rows, prompts: rows }),
    response: envelopeImportedSchema,
    handle: async ({ cortex, body, query }) =>
      (await envelopes()).takeEnvelope(cortex.ledger, body, optionalScope(query)),
  }),
];
