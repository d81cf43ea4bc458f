import { z } from "zod";
import { loadConfig } from "../../config/load.js";
import { listConflicts, settleConflict } from "../../memory/conflicts.js";
import { parseId } from "../../memory/ids.js";
import { conflictSchema, settledSchema, settlementSchema } from "../../model/conflict.js";
import { pulledSchema, pullSchema, pushedSchema, pushSchema } from "../../model/sync.js";
import { countParameter, MIB, optionalScope, type Route, route, scopeFields } from "../route.js";
import { visitOf } from "../team/visit.js";

const namesRow = z.object({ uuid: z.guid() });

export const conflictRoutes: Route[] = [
  route({
    method: "GET",
    path: "/api/conflicts",
    summary: "What was edited on two replicas at once, with each version",
    query: z.object({ ...scopeFields, limit: countParameter(100, 1000) }),
    response: z.array(conflictSchema),
    handle: ({ cortex, query }) => listConflicts(cortex.ledger, optionalScope(query), query.limit),
  }),
  route({
    method: "POST",
    path: "/api/conflicts/{id}/settle",
    summary: "Keep one version or combine them; the others stay in the history",
    body: settlementSchema,
    response: settledSchema,
    handle: ({ cortex, id, body }) => settleConflict(cortex.ledger, { id: parseId(id) }, body),
  }),
];

export const localSyncRoutes: Route[] = [
  route({
    method: "GET",
    path: "/api/sync/status",
    summary: "How far this machine has synced",
    response: z.object({ configured: z.boolean(), pending: z.int(), conflicts: z.int(), refused_count: z.int() }),
    handle: async ({ cortex }) =>
      (await import("../../memory/sync/status.js")).syncStatus(cortex.ledger, loadConfig(cortex.env).config.sync),
  }),
];

export const teamSyncRoutes: Route[] = [
  route({
    method: "POST",
    path: "/api/sync/pull",
    summary: "A page of the changes after the caller's cursors",
    body: pullSchema,
    maxBytes: 8 * MIB,
    response: pulledSchema,
    handle: async ({ cortex, body }) => (await import("../../memory/sync/server.js")).servePull(cortex.ledger, body),
  }),
  route({
    method: "POST",
    path: "/api/sync/push",
    summary: "Store a page of one scope's changes; each may be refused alone",
    body: pushSchema,
    maxBytes: 8 * MIB,
    response: pushedSchema,
    async handle({ cortex, body, http }) {
      visitOf(http).targets = [...new Set(body.entries.flatMap((entry) => namesRow.safeParse(entry).data?.uuid ?? []))];
      return (await import("../../memory/sync/server.js")).servePush(cortex.ledger, body);
    },
  }),
];
