import { z } from "zod";
import { sessionHistorySchema, sessionPageSchema, whySchema } from "../../model/episode.js";
import { listHistory, readSession } from "../../recall/episodes/sessions.js";
import { why } from "../../recall/why/why.js";
import { countParameter, type Route, requiredScope, route, scopeFields } from "../route.js";

export const episodeRoutes: Route[] = [
  route({
    method: "GET",
    path: "/api/history",
    summary: "List a scope's sessions with their episodes, the most recently active first",
    query: z.object({ ...scopeFields, limit: countParameter(20, 100), offset: countParameter(0, 1e9) }),
    response: z.array(sessionHistorySchema),
    handle: ({ cortex, query }) => listHistory(cortex.ledger, requiredScope(query), query),
  }),
  route({
    method: "GET",
    path: "/api/history/{id}",
    summary: "A page of a session, named by its id, a unique prefix, or a source such as `s12`",
    query: z.object({
      ...scopeFields,
      offset: z.coerce.number().int().min(0).optional().describe("Default: the start, or just before the source."),
      limit: countParameter(100, 100),
      whole: z.stringbool().optional().describe("All of its sources, in place of a page."),
    }),
    response: sessionPageSchema,
    handle: ({ cortex, id, query }) => readSession(cortex.ledger, requiredScope(query), { ...query, id }),
  }),
  route({
    method: "GET",
    path: "/api/why",
    summary: "The episode that wrote a line, or those that changed a file",
    query: z.object({
      ...scopeFields,
      path: z.string().describe("`PATH` or `PATH:LINE`, from the project's root. The team server cannot trace a line."),
      limit: countParameter(10, 100),
    }),
    response: whySchema,
    handle: ({ cortex, query }) => why(cortex.ledger, requiredScope(query), { place: query.path, limit: query.limit }),
  }),
];
