// What the dashboard needs beyond the data routes.

import { z } from "zod";
import { VERSION } from "../../config/package.js";
import { listTracedSessions } from "../../memory/hook-data.js";
import { overviewOfScopes } from "../../memory/overview.js";
import { foldersOf } from "../../memory/scopes.js";
import { givenTextSchema } from "../../model/activity.js";
import { doubtSchema } from "../../model/attention.js";
import { MEMORY_TYPES } from "../../model/memory.js";
import { scopeOverviewSchema } from "../../model/scope.js";
import { type ServerFacts, serverFactsSchema } from "../../model/server.js";
import { readTraces } from "../../pipeline/trace.js";
import { doubtfulMemories } from "../../recall/doubts.js";
import { firstRequest } from "../../recall/episodes/sessions.js";
import { diagnoseApart } from "../../runtime/doctor/apart.js";
import type { Runtime } from "../../runtime/runtime.js";
import { countParameter, optionalScope, type Route, requiredScope, route, scopeFields } from "../route.js";
import { visitOf } from "../team/visit.js";

export const dashboardRoutes: Route[] = [
  route({
    method: "GET",
    path: "/api/dashboard",
    summary: "The server's version and database, and the caller's role",
    response: serverFactsSchema,
    async handle({ cortex, http }): Promise<ServerFacts> {
      const { ids, location } = cortex.ledger.database;
      const { tenant, role = "admin" } = visitOf(http).token ?? {};
      return {
        version: VERSION,
        role: role as ServerFacts["role"],
        tenant,
        database: { engine: ids === "uuid" ? "PostgreSQL" : "SQLite", ...(role === "admin" && { location }) },
        memory_types: [...MEMORY_TYPES],
      };
    },
  }),
  route({
    method: "GET",
    path: "/api/scopes/overview",
    summary: "A page of scopes, the most recently active first, with activity and look-alikes",
    query: z.object({
      filter: z.string().optional().describe("Only ids that hold this text."),
      limit: countParameter(20, 100),
      offset: countParameter(0, 1e9),
      utc_offset: z.coerce.number().int().min(-840).max(840).default(0).describe("In minutes, for calendar days."),
    }),
    response: z.object({ total: z.int(), scopes: z.array(scopeOverviewSchema) }),
    handle: ({ cortex, query }) => overviewOfScopes(cortex.ledger, query),
  }),
  route({
    method: "GET",
    path: "/api/attention",
    summary: "The memories of a scope that a person should look at: stale, or disputed",
    query: z.object({
      ...scopeFields,
      directory: z.string().optional().describe("A folder of the working tree, to check citations against."),
    }),
    response: z.array(doubtSchema),
    handle: ({ cortex, query }) => doubtfulMemories(cortex.ledger, requiredScope(query), query.directory),
  }),
];

export const localDashboardRoutes = (runtime: Runtime): Route[] => [
  route({
    method: "GET",
    path: "/api/traces",
    summary: "Sessions that have a hook trace, the most recently active first",
    query: z.object({ ...scopeFields, limit: countParameter(50, 100), offset: countParameter(0, 1e9) }),
    response: z.array(
      z.object({
        session_id: z.string(),
        scope_id: z.string(),
        events: z.int(),
        last_at: z.string(),
        request: z.string().optional().describe("Its first request, if that is kept."),
      }),
    ),
    async handle({ cortex, query: { limit, offset, ...scope } }) {
      await runtime.hooks.flush();
      const sessions = await listTracedSessions(cortex.ledger, optionalScope(scope));
      const page = sessions.slice(offset, offset + limit);
      return Promise.all(
        page.map(async (each) => ({
          ...each,
          request: await firstRequest(cortex.ledger, each.scope_id, each.session_id),
        })),
      );
    },
  }),
  route({
    method: "GET",
    path: "/api/traces/{id}",
    summary: "A session's newest events, oldest first, with the time and bytes of each hook",
    query: z.object({ limit: countParameter(1000, 5000) }),
    response: z.array(
      z.object({
        time: z.string(),
        scope_id: z.string(),
        steps: z.array(z.unknown()),
        given: z.array(givenTextSchema.partial({ text: true })).optional(),
      }),
    ),
    handle: ({ cortex, id, query }) => readTraces(cortex.ledger, id, query.limit),
  }),
  route({
    method: "GET",
    path: "/api/doctor",
    summary: "What `cortex doctor` finds in a scope's folder, or else in the home directory",
    query: z.object(scopeFields),
    response: z.object({
      directory: z.string(),
      findings: z.array(
        z.object({ area: z.string(), status: z.string(), message: z.string(), fix: z.string().optional() }),
      ),
    }),
    async handle({ cortex: { env, paths, ledger, projects }, query }) {
      const scopeId = optionalScope(query);
      const [folder] = scopeId === undefined ? [] : await foldersOf(ledger, scopeId);
      const directory = folder ?? paths.userHome;
      const explicit = folder !== undefined && projects.open(folder).scope.scope_id !== scopeId;
      const home = env.CORTEX_HOME && { CORTEX_HOME: paths.dataDir };
      return {
        directory,
        findings: await diagnoseApart({ ...env, ...home }, directory, explicit ? scopeId : undefined),
      };
    },
  }),
];
