import type { Context } from "hono";
import { z } from "zod";
import { readAudit } from "../../memory/audit.js";
import {
  createToken,
  listTokens,
  newTokenSchema,
  type Pool,
  requireTenantAdmin,
  revokeToken,
  type TokenRow,
} from "../../memory/tokens.js";
import { auditEntrySchema, tokenSchema } from "../../model/server.js";
import { countParameter, optionalScope, type Route, route, scopeFields } from "../route.js";
import { SHARED_ROUTES, withOpenApi } from "../routes/index.js";
import { teamSyncRoutes } from "../routes/sync.js";
import { guarded } from "./admission.js";
import { tokenOf } from "./visit.js";

function adminOf(http: Context): TokenRow {
  requireTenantAdmin(tokenOf(http));
  return tokenOf(http);
}

const ownRoutes = (pool: Pool): Route[] => [
  route({
    method: "GET",
    path: "/api/me",
    summary: "The caller's tenant, role and scopes",
    response: tokenSchema,
    handle: async ({ http }) => tokenOf(http),
  }),
  route({
    method: "GET",
    path: "/api/audit",
    summary: "The audit log, newest first: of one scope for its admin, or of the whole tenant",
    query: z.object({
      ...scopeFields,
      token_id: z.guid().optional(),
      before: z.guid().optional().describe("The `id` of the last entry of the page before."),
      limit: countParameter(100, 1000),
    }),
    response: z.array(auditEntrySchema),
    handle: ({ query, http }) => readAudit(pool, tokenOf(http), { ...query, scope_id: optionalScope(query) }),
  }),
  route({
    method: "GET",
    path: "/api/tokens",
    summary: "The tenant's tokens, without their secrets",
    response: z.array(tokenSchema),
    handle: async ({ http }) => listTokens(pool, adminOf(http).tenant),
  }),
  route({
    method: "POST",
    path: "/api/tokens",
    summary: "Create a token in the caller's tenant; it expires no later than the caller's",
    body: newTokenSchema,
    status: 201,
    response: tokenSchema.extend({ token: z.string() }),
    handle: async ({ body, http }) => createToken(pool, { ...body, tenant: adminOf(http).tenant }, tokenOf(http)),
  }),
  route({
    method: "DELETE",
    path: "/api/tokens/{id}",
    summary: "Revoke a token",
    response: tokenSchema,
    handle: async ({ id, http }) => revokeToken(pool, id, adminOf(http).tenant),
  }),
];

/** Everything that the team server answers to a token. Each needs a case in e2e/postgres/access/. */
export function teamRoutes(pool: Pool): Route[] {
  return withOpenApi([...SHARED_ROUTES, ...teamSyncRoutes, ...ownRoutes(pool)]).map(guarded);
}
