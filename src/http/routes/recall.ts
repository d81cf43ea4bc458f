import {
  contextRequestSchema,
  contextResultSchema,
  searchRequestSchema,
  searchResultSchema,
} from "../../model/recall.js";
import { type Route, requiredScope, route, scopeFields } from "../route.js";

export const recallRoutes: Route[] = [
  route({
    method: "POST",
    path: "/api/recall",
    summary: "Rank a scope's sources and memories for a query",
    body: searchRequestSchema.extend(scopeFields),
    response: searchResultSchema,
    handle: ({ cortex, body }) => cortex.searcher.search(cortex.ledger, { ...body, scope_id: requiredScope(body) }),
  }),
  route({
    method: "POST",
    path: "/api/context",
    summary: "What an agent would be given for a prompt",
    body: contextRequestSchema.extend(scopeFields),
    response: contextResultSchema,
    handle: ({ cortex, body }) => cortex.searcher.context(cortex.ledger, { ...body, scope_id: requiredScope(body) }),
  }),
];
