import { z } from "zod";
import { envelopeImportedSchema, envelopeSchema, sentEnvelopeSchema } from "../../model/wire.js";
import { runBulk } from "../../runtime/bulk/bulk.js";
import { MIB, optionalScope, type Route, route, scopeFields } from "../route.js";

export const envelopeRoutes: Route[] = [
  route({
    method: "GET",
    path: "/api/export",
    summary: "Export the sessions, active memories and prompts of a scope, or of all that the caller may read",
    openWithNoAuth: true,
    query: z.object(scopeFields),
    response: envelopeSchema,
    async handle({ cortex, query, http }) {
      const json = await runBulk(cortex, "exportJson", optionalScope(query));
      return http.body(json, 200, { "Content-Type": "application/json" });
    },
  }),
  route({
    method: "POST",
    path: "/api/import",
    summary: "Import what /api/export gives, each row into its project or all into scope_id; a repeat adds nothing",
    openWithNoAuth: true,
    // Above the largest export, with room for a client that writes it out again with spaces and escapes.
    maxBytes: 192 * MIB,
    query: z.object(scopeFields),
    body: sentEnvelopeSchema,
    readsBody: true,
    response: envelopeImportedSchema,
    handle: async ({ cortex, query, http }) =>
      runBulk(cortex, "importJson", await http.req.arrayBuffer(), optionalScope(query)),
  }),
];
