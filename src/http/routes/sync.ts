import { z } from "zod";
import { loadConfig } from "../../config/load.js";
import { listConflicts, settleConflict, settlementSchema } from "../../memory/conflicts.js";
import { parseId } from "../../memory/ids.js";
import { idSchema } from "../../model/fields.js";
import { pulledSchema, pullSchema, pushedSchema, pushSchema } from "../../replication/sync/protocol.js";
import { countParameter, MIB, optionalScope, type Route, route, scopeFields } from "../route.js";

const subject = z.object({
  id: z.string(),
  kind: z.string().describe("`memory`, `handoff` or `candidate`."),
  item_id: idSchema,
  scope_id: z.string(),
});

const version = z.object({
  uuid: z.string(),
  revision: z.int(),
  current: z.boolean(),
  status: z.string(),
  created_at: z.string(),
  state: z.looseObject({}),
  text: z.string(),
});

export const conflictRoutes: Route[] = [
  route({
    method: "GET",
    path: "/api/conflicts",
    summary: "What was edited on two replicas at once, with each version",
    query: z.object({ ...scopeFields, limit: countParameter(100, 1000) }),
    response: z.array(subject.extend({ title: z.string(), versions: z.array(version) })),
    handle: ({ cortex, query }) => listConflicts(cortex.ledger, optionalScope(query), query.limit),
  }),
  route({
    method: "POST",
    path: "/api/conflicts/{id}/settle",
    summary: "Keep one version; the others stay in the history",
    body: settlementSchema,
    response: subject.extend({ revision: z.int() }),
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
      (await import("../../replication/sync/status.js")).syncStatus(
        cortex.ledger.store,
        loadConfig(cortex.env).config.sync,
      ),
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
    handle: async ({ cortex, body }) =>
      (await import("../../replication/sync/server.js")).servePull(cortex.ledger, body),
  }),
  route({
    method: "POST",
    path: "/api/sync/push",
    summary: "Store a page of one scope's changes; each may be refused alone",
    body: pushSchema,
    maxBytes: 8 * MIB,
    response: pushedSchema,
    handle: async ({ cortex, body }) =>
      (await import("../../replication/sync/server.js")).servePush(cortex.ledger, body),
  }),
];
