// What the dashboard needs beyond the data routes.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { VERSION } from "../../config/package.js";
import { RIGHTS } from "../../memory/access.js";
import { parseId } from "../../memory/ids.js";
import { getMemory } from "../../memory/memories.js";
import { overviewOfScopes, type ScopeOverview } from "../../memory/overview.js";
import { foldersOf } from "../../memory/scopes.js";
import { MEMORY_TYPES } from "../../model/memory.js";
import { readTraces } from "../../pipeline/trace.js";
import { diagnoseApart } from "../../runtime/doctor/apart.js";
import { type TracedSession, tracedSessions } from "../../store/hook-traces.js";
import {
  countParameter,
  type LocalRoutes,
  optionalScope,
  type Route,
  requiredScope,
  route,
  scopeFields,
} from "../route.js";
import { scopeSummaryShape } from "../shapes.js";
import { visitOf } from "../team/visit.js";

const serverShape = z.object({
  version: z.string(),
  role: z.enum(RIGHTS),
  tenant: z.string().optional(),
  database: z.object({
    engine: z.enum(["SQLite", "PostgreSQL"]),
    location: z.string().optional().describe("For an admin only."),
  }),
  memory_types: z.array(z.string()),
});

const overviewShape = scopeSummaryShape.extend({
  last_active: z.string(),
  pending: z.int(),
  similar: z.array(z.string()),
  activity: z.array(z.object({ day: z.string(), memories: z.int(), sources: z.int() })),
}) satisfies z.ZodType<ScopeOverview>;

const folderShape = z.object({
  directory: z.string().optional(),
  max_bytes: z.int().describe("What recall may add to a prompt there."),
});

const freshnessShape = z.object({
  directory: z.string().optional().describe("Unset when no folder of the scope is known."),
  citations: z.array(z.enum(["fresh", "stale", "missing"])).describe("In the order of the memory's citations."),
});

export type ServerFacts = z.infer<typeof serverShape>;
export type ScopeFolder = z.infer<typeof folderShape>;
export type CheckedCitations = z.infer<typeof freshnessShape>;

export const dashboardRoutes: Route[] = [
  route({
    method: "GET",
    path: "/api/dashboard",
    summary: "The server's version and database, and the caller's role",
    response: serverShape,
    async handle({ cortex, http }): Promise<ServerFacts> {
      const { ids, location } = cortex.ledger.store;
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
    response: z.object({ total: z.int(), scopes: z.array(overviewShape) }),
    handle: ({ cortex, query }) => overviewOfScopes(cortex.ledger, query),
  }),
];

export const localDashboardRoutes: LocalRoutes = (runtime) => [
  route({
    method: "GET",
    path: "/api/scopes/folder",
    summary: "Where on this machine a scope's project is",
    query: z.object(scopeFields),
    response: folderShape,
    async handle({ cortex, query }): Promise<ScopeFolder> {
      const [directory] = await foldersOf(cortex.ledger, requiredScope(query));
      const { recall, injection } = cortex.projects.open(directory ?? cortex.paths.userHome).config;
      return { directory, max_bytes: Math.min(recall.max_bytes, injection.max_bytes) };
    },
  }),
  route({
    method: "GET",
    path: "/api/observations/{id}/freshness",
    summary: "Check each citation of a memory against the scope's folder",
    response: freshnessShape,
    async handle({ cortex: { ledger }, id }): Promise<CheckedCitations> {
      const { scope_id, citations } = await getMemory(ledger, { id: parseId(id) }, { retired: true });
      const folders = await foldersOf(ledger, scope_id);
      const directory =
        folders.find((root) => citations.some(({ path }) => existsSync(join(root, path)))) ?? folders[0];
      if (directory === undefined) return { citations: [] };
      const { checkCitations } = await import("../../recall/citations/check.js");
      return { directory, citations: await Promise.all(citations.map((each) => checkCitations(directory, [each]))) };
    },
  }),
  route({
    method: "GET",
    path: "/api/traces",
    summary: "Sessions that have a hook trace, the most recently active first",
    query: z.object({ ...scopeFields, limit: countParameter(50, 100), offset: countParameter(0, 1e9) }),
    response: z.array(
      z.object({ session_id: z.string(), scope_id: z.string(), events: z.int(), last_at: z.string() }),
    ) satisfies z.ZodType<TracedSession[]>,
    async handle({ cortex, query: { limit, offset, ...scope } }) {
      await runtime.hooks.flush();
      const sessions = await cortex.ledger.store.read((db) => tracedSessions(db, optionalScope(scope)));
      return sessions.slice(offset, offset + limit);
    },
  }),
  route({
    method: "GET",
    path: "/api/traces/{id}",
    summary: "A session's newest events, oldest first, with the time and bytes of each hook",
    query: z.object({ limit: countParameter(1000, 5000) }),
    response: z.array(z.looseObject({ time: z.string(), scope_id: z.string(), steps: z.array(z.looseObject({})) })),
    handle: ({ cortex, id, query }) => readTraces(cortex.ledger.store, id, query.limit),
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
