import { randomUUID } from "node:crypto";
import type { MiddlewareHandler } from "hono";
import { routePath } from "hono/route";
import { auditWriter } from "../../memory/audit.js";
import type { Team } from "../../runtime/team.js";
import type { Metrics } from "./metrics.js";
import { visitOf } from "./visit.js";

/** A flood must not fill the audit log, and a database that is away cannot take an entry. */
const UNAUDITED = [429, 503];

/**
 * Gives each request an audit entry, a log line and its metrics. They name the route's template and never the URL,
 * which can hold a query.
 */
export function observer({ pool, cortex: { log } }: Team, metrics: Metrics, quiet: string[]): MiddlewareHandler {
  const record = auditWriter(pool);
  return async (http, next) => {
    const started = performance.now();
    const request_id = randomUUID();
    await next();
    const { method } = http.req;
    const { status } = http.res;
    const route = routePath(http, -1).replace(":id", "{id}");
    const { token, scope_id, target, targets, tool } = visitOf(http);
    http.header("X-Request-Id", request_id);
    if (status === 503) http.header("Retry-After", "1");

    const action = tool ? `mcp ${tool.name}` : `${method} ${route}`;
    const entry = { action, status: tool?.status ?? status, request_id, token_id: token?.id };
    if (token && !UNAUDITED.includes(status)) {
      // The request's own work is committed by now, so its reply stands either way.
      await record({ ...entry, tenant: token.tenant, scope_id, target, targets }).catch((error) => {
        metrics.auditFailures.inc();
        log.failure("audit", error);
      });
    }
    const ms = performance.now() - started;
    metrics.requests.inc({ method, route, status });
    metrics.seconds.observe({ method, route }, ms / 1000);
    if (status === 200 && quiet.includes(route)) return;
    log.info("http", "request", { ...entry, tenant: token?.tenant, ms: Math.round(ms) });
  };
}
