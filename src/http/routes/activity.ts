import { z } from "zod";
import { readActivity, readUnusedMemories } from "../../memory/activity.js";
import { activitySchema, blockSchema, turnActivitySchema, unusedMemoriesSchema } from "../../model/activity.js";
import { readBlocks, readTurnsWithReasons } from "../../pipeline/blocks.js";
import type { Runtime } from "../../runtime/runtime.js";
import { countParameter, type Route, requiredScope, route, scopeFields } from "../route.js";

export const activityRoutes = (runtime: Runtime): Route[] => [
  route({
    method: "GET",
    path: "/api/activity",
    summary: "Count what was recalled, saved, blocked and handed off in a scope, by day",
    query: z.object({
      ...scopeFields,
      since: z.string().default("7d").describe("A span such as `12h`, `7d` or `4w`, a date, or a time."),
    }),
    response: activitySchema,
    async handle({ cortex, query }) {
      await runtime.hooks.flush();
      return readActivity(cortex.ledger, requiredScope(query), query.since);
    },
  }),
  route({
    method: "GET",
    path: "/api/activity/unused",
    summary: "The memories of a scope that no hook on this machine has given to a model",
    query: z.object({ ...scopeFields, limit: countParameter(20, 1000) }),
    response: unusedMemoriesSchema,
    async handle({ cortex, query }) {
      await runtime.hooks.flush();
      return readUnusedMemories(cortex.ledger, requiredScope(query), query.limit);
    },
  }),
  route({
    method: "GET",
    path: "/api/activity/blocks",
    summary: "What hooks refused in a scope, newest first, for as long as the traces are kept",
    query: z.object({ ...scopeFields, limit: countParameter(20, 100), offset: countParameter(0, 1e9) }),
    response: z.array(blockSchema),
    async handle({ cortex, query: { limit, offset, ...scope } }) {
      await runtime.hooks.flush();
      return (await readBlocks(cortex.ledger, requiredScope(scope))).slice(offset, offset + limit);
    },
  }),
  route({
    method: "GET",
    path: "/api/activity/sessions/{id}",
    summary: "What was given and blocked at each turn of a session",
    response: z.array(turnActivitySchema),
    async handle({ cortex, id }) {
      await runtime.hooks.flush();
      return readTurnsWithReasons(cortex.ledger, id);
    },
  }),
];
