import { z } from "zod";
import { parseId } from "../../memory/ids.js";
import { appendSources, getSource, listSources } from "../../memory/sources.js";
import { purgedWithCopiesSchema } from "../../model/forget.js";
import { appendResultSchema, newSourceSchema, sourceSchema } from "../../model/source.js";
import { runBulk } from "../../runtime/bulk/bulk.js";
import { countParameter, MIB, type Route, requiredScope, route, scopeFields } from "../route.js";

export const sourceRoutes: Route[] = [
  route({
    method: "POST",
    path: "/api/sources",
    summary: "Append sources, all or none; the same id with other content is 409",
    maxBytes: 16 * MIB,
    body: z.object({ ...scopeFields, sources: z.array(newSourceSchema) }),
    response: appendResultSchema,
    handle: ({ cortex, body }) => appendSources(cortex.ledger, requiredScope(body), body.sources),
  }),
  route({
    method: "GET",
    path: "/api/sources",
    summary: "List a scope's sources by when they happened, newest first",
    query: z.object({
      ...scopeFields,
      session_id: z.string().optional(),
      source_id: z.string().optional(),
      actions: z.stringbool().optional().describe("Also list commands and edits."),
      limit: countParameter(20, 100),
      offset: countParameter(0, 1e9),
    }),
    response: z.array(sourceSchema),
    handle: ({ cortex, query }) =>
      listSources(cortex.ledger, requiredScope(query), {
        ...query,
        sessionId: query.session_id,
        sourceId: query.source_id,
        byTime: true,
      }),
  }),
  route({
    method: "GET",
    path: "/api/sources/{id}",
    summary: "Read a source",
    response: sourceSchema,
    handle: ({ cortex, id }) => getSource(cortex.ledger, { id: parseId(id) }),
  }),
  route({
    method: "POST",
    path: "/api/sources/{id}/purge",
    summary: "Erase a source, and name the items that hold the same text",
    response: purgedWithCopiesSchema,
    handle: ({ cortex, id }) => runBulk(cortex, "purgeSource", { id: parseId(id) }),
  }),
];
