import type { Context } from "hono";
import { z } from "zod";
import { readAudit } from "../../memory/audit.js";
import { decideHeld, listHeld } from "../../memory/team/held.js";
import { changesBy, undoChangesBy } from "../../memory/team/undo.js";
import {
  createToken,
  findToken,
  listTokens,
  newTokenSchema,
  type Pool,
  requireTenantAdmin,
  revokeToken,
  type TokenRow,
} from "../../memory/tokens.js";
import { auditEntrySchema, tokenSchema } from "../../model/server.js";
import {
  heldDecidedSchema,
  heldDecisionSchema,
  heldRemovalSchema,
  sinceSchema,
  tokenChangeSchema,
} from "../../model/team.js";
import { countParameter, optionalScope, type Route, requiredScope, route, scopeFields } from "../route.js";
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
  route({
    method: "GET",
    path: "/api/tokens/{id}/changes",
    summary: "What a token, named by its id or its name, wrote and removed; newest first",
    query: sinceSchema,
    response: z.array(tokenChangeSchema),
    handle: async ({ cortex, id, query, http }) =>
      changesBy(cortex.ledger, { ...query, id: (await findToken(pool, adminOf(http).tenant, id)).id }),
  }),
  route({
    method: "POST",
    path: "/api/tokens/{id}/undo",
    summary: "Take back what a token did, wherever it has the last word",
    body: sinceSchema,
    response: z.array(tokenChangeSchema),
    handle: async ({ cortex, id, body, http }) =>
      undoChangesBy(cortex.ledger, { ...body, id: (await findToken(pool, adminOf(http).tenant, id)).id }),
  }),
  route({
    method: "GET",
    path: "/api/held",
    summary: "The scope's purges and retirements that wait for an admin",
    query: z.object(scopeFields),
    response: z.array(heldRemovalSchema),
    handle: ({ cortex, query }) => listHeld(cortex.ledger, requiredScope(query)),
  }),
  route({
    method: "POST",
    path: "/api/held",
    summary: "Carry out held removals, or drop them",
    body: heldDecisionSchema.extend(scopeFields),
    response: heldDecidedSchema,
    handle: ({ cortex, body }) => decideHeld(cortex.ledger, requiredScope(body), body),
  }),
];

/** Everything that the team server answers to a token. Each needs a case in e2e/postgres/access/. */
export function teamRoutes(pool: Pool): Route[] {
  return withOpenApi([...SHARED_ROUTES, ...teamSyncRoutes, ...ownRoutes(pool)]).map(guarded);
}
