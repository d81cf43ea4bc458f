import { z } from "zod";
import { readActivity } from "../../memory/activity.js";
import { activitySchema, turnActivitySchema } from "../../model/activity.js";
import { readTurnsWithReasons } from "../../pipeline/trace.js";
import type { Runtime } from "../../runtime/runtime.js";
import { type Route, requiredScope, route, scopeFields } from "../route.js";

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
    path: "/api/activity/sessions/{id}",
    summary: "What was given and blocked at each turn of a session",
    response: z.array(turnActivitySchema),
    async handle({ cortex, id }) {
      await runtime.hooks.flush();
      return readTurnsWithReasons(cortex.ledger, id);
    },
  }),
];
