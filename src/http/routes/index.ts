import { z } from "zod";
import type { Runtime } from "../../runtime/runtime.js";
import { envelopeRoutes } from "../compat/envelope.js";
import { graphRoutes } from "../compat/graph.js";
import { observationRoutes } from "../compat/observations.js";
import { searchRoutes } from "../compat/search.js";
import { sessionRoutes } from "../compat/sessions.js";
import { SignIns, signInRoutes } from "../dashboard/sign-in.js";
import { type Route, route } from "../route.js";
import { activityRoutes } from "./activity.js";
import { curatingRoutes } from "./curating.js";
import { dashboardRoutes, localDashboardRoutes } from "./dashboard.js";
import { episodeRoutes } from "./episodes.js";
import { forgetRoutes } from "./forget.js";
import { gatewayRoutes } from "./gateway.js";
import { hookRoutes } from "./hooks.js";
import { itemRoutes } from "./items.js";
import { mcpRoutes } from "./mcp.js";
import { recallRoutes } from "./recall.js";
import { scopeRoutes } from "./scopes.js";
import { sourceRoutes } from "./sources.js";
import { conflictRoutes, localSyncRoutes } from "./sync.js";
import { workRoutes } from "./work.js";

/** What both the local runtime and the team server answer. */
export const SHARED_ROUTES: readonly Route[] = [
  ...recallRoutes,
  ...sourceRoutes,
  ...episodeRoutes,
  ...observationRoutes,
  ...searchRoutes,
  ...itemRoutes,
  ...graphRoutes,
  ...sessionRoutes,
  ...scopeRoutes,
  ...workRoutes,
  ...conflictRoutes,
  ...envelopeRoutes,
  ...dashboardRoutes,
  ...mcpRoutes,
];

/** Adds the route that describes them all. */
export function withOpenApi(routes: readonly Route[]): Route[] {
  const described: Route[] = [
    ...routes,
    route({
      method: "GET",
      path: "/api/openapi.json",
      summary: "This document",
      response: z.unknown(),
      handle: async () => (await import("../openapi.js")).openApiDocument(described),
    }),
  ];
  return described;
}

/** The shared routes, and those that need this machine, such as its hooks or files. */
export function localRoutes(runtime: Runtime, signIns = new SignIns()): Route[] {
  return withOpenApi([
    ...SHARED_ROUTES,
    ...localSyncRoutes,
    ...hookRoutes(runtime),
    ...forgetRoutes,
    ...curatingRoutes,
    ...gatewayRoutes,
    ...localDashboardRoutes(runtime),
    ...activityRoutes(runtime),
    ...signInRoutes(signIns),
  ]);
}
