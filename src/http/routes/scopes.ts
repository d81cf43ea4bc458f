import { z } from "zod";
import { listScopes, markDistinct } from "../../memory/scopes.js";
import { roleIn } from "../../memory/team/standing.js";
import { purgedSchema, scopeStatusSchema, scopeSummarySchema } from "../../model/scope.js";
import { statusSchema } from "../../model/server.js";
import { roleSchema } from "../../model/team.js";
import { runBulk } from "../../runtime/bulk/bulk.js";
import { scopeStats, totalStats } from "../../runtime/stats.js";
import { optionalScope, type Route, requiredScope, route, scopeFields } from "../route.js";

export const scopeRoutes: Route[] = [
  route({
    method: "GET",
    path: "/api/stats",
    summary: "Counts for one scope, or without one for all",
    query: z.object(scopeFields),
    response: scopeSummarySchema.partial({ scope_id: true, aliases: true }).extend({
      pending_index: z.int(),
      observations: z.int(),
      edges: z.int(),
      scope: scopeStatusSchema.optional(),
    }),
    async handle({ cortex, query }) {
      const scopeId = optionalScope(query);
      const stats = scopeId === undefined ? await totalStats(cortex) : await scopeStats(cortex, scopeId);
      return { ...stats, observations: stats.memories, edges: stats.links };
    },
  }),
  route({
    method: "GET",
    path: "/api/scopes",
    summary: "Every scope with data that the caller may read",
    response: z.array(scopeSummarySchema),
    handle: ({ cortex }) => listScopes(cortex.ledger),
  }),
  route({
    method: "GET",
    path: "/api/role",
    summary: "The caller's role in a scope; on a laptop, that of its team token at the last sync",
    query: z.object(scopeFields),
    response: roleSchema,
    handle: ({ cortex, query }) => roleIn(cortex.ledger, requiredScope(query)),
  }),
  route({
    method: "POST",
    path: "/api/scopes/merge",
    summary: "Move one scope into another and leave an alias",
    body: z.object({ from: z.string(), into: z.string() }),
    response: purgedSchema.extend({ from: z.string(), into: z.string() }),
    handle: ({ cortex, body }) => runBulk(cortex, "mergeScopes", body.from, body.into),
  }),
  route({
    method: "POST",
    path: "/api/scopes/distinct",
    summary: "Say that two scopes that look alike are different projects, which ends the warnings",
    body: z.object({ ...scopeFields, other: z.string() }),
    response: statusSchema,
    async handle({ cortex, body }) {
      await markDistinct(cortex.ledger, requiredScope(body), body.other);
      return { status: "distinct" };
    },
  }),
  route({
    method: "POST",
    path: "/api/scopes/purge",
    summary: "Erase a whole scope",
    body: z.object(scopeFields),
    response: purgedSchema,
    handle: ({ cortex, body }) => runBulk(cortex, "purgeScope", requiredScope(body)),
  }),
];
