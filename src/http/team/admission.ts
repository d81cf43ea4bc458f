// A scope is not an identity: the token is checked first, then its grant, and only then is the scope used.
import { z } from "zod";
import { type Access, requireAccess } from "../../memory/access.js";
import { accessOf, writerOf } from "../../memory/tokens.js";
import type { Team } from "../../runtime/team.js";
import { checkScopeId } from "../../scope/id.js";
import { CortexError } from "../../system/errors.js";
import { type Authenticate, offeredTokens } from "../auth.js";
import { optionalScope, type Route, type RouteRequest, scopeFields } from "../route.js";
import { visitOf } from "./visit.js";

const namesScope = z.object(scopeFields);
const hasUuid = z.object({ id: z.guid() });
/** The name goes into the log, so it must not be able to carry text. */
const toolCall = z.object({
  method: z.literal("tools/call"),
  params: z.object({
    name: z
      .string()
      .regex(/^cortex_[a-z_]{1,40}$/)
      .catch("unknown"),
  }),
});

export function byTeamToken(team: Team): Authenticate {
  const { rate_limit } = team.cortex.config.team;
  return async (http) => {
    const found = await team.identify(offeredTokens(http));
    if (!found) return undefined;
    const { allowed, ...token } = found;
    const visit = Object.assign(visitOf(http), { token });
    if (!allowed) {
      http.header("Retry-After", String(Math.ceil(60 / rate_limit)));
      throw new CortexError("rate_limited", `this token is over its limit of ${rate_limit} requests a minute`);
    }
    const access = accessOf(token);
    const noted: Access = (scopeId, right) => {
      const granted = access(scopeId, right);
      // Lists ask about reading every scope. Any other right is asked for the scope that the request acts on.
      if (right !== "read") {
        visit.scope_id ??= scopeId;
        visit.refused ||= !granted;
      }
      return granted;
    };
    return team.as(token.tenant, noted, writerOf(token));
  };
}

async function answerMcp(route: Route, request: RouteRequest<unknown, unknown>): Promise<unknown> {
  const { http } = request;
  const message: unknown = await http.req.raw
    .clone()
    .json()
    .catch(() => undefined);
  // One request would carry any number of calls past the rate limit and the audit log.
  if (Array.isArray(message)) throw new CortexError("invalid_request", "send JSON-RPC messages one at a time");
  const response = (await route.handle(request)) as Response;
  const name = toolCall.safeParse(message).data?.params.name;
  if (name === undefined) return response;
  // The reply may be a stream that is handed over before the tool has run.
  const text = await response.text();
  const visit = visitOf(http);
  const failed = !text.includes('"result":') || text.includes('"isError":true');
  visit.tool = { name, status: failed ? (visit.refused ? 403 : 422) : 200 };
  return new Response(text || null, response);
}

/** Refuses a scope outside the grant before the handler runs, whatever that would have looked up first. */
export function guarded(route: Route): Route {
  return {
    ...route,
    async handle(request) {
      const visit = visitOf(request.http);
      visit.target = hasUuid.safeParse(request).data?.id;
      for (const fields of [request.query, request.body]) {
        const scopeId = optionalScope(namesScope.safeParse(fields).data ?? {});
        if (scopeId === undefined) continue;
        visit.scope_id = checkScopeId(scopeId);
        requireAccess(request.cortex.ledger.access, scopeId, "read");
      }
      if (route.path === "/mcp") return answerMcp(route, request);
      const reply = await route.handle(request);
      if (route.status === 201) visit.target ??= hasUuid.safeParse(reply).data?.id;
      return reply;
    },
  };
}
