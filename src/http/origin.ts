import type { MiddlewareHandler } from "hono";
import { CortexError } from "../system/errors.js";
import { isLoopback } from "../system/loopback.js";

/** A page whose domain was pointed at 127.0.0.1 counts as same-origin, but it still sends its own name. */
export const loopbackHostOnly: MiddlewareHandler = async (context, next) => {
  const host = context.req.header("host") ?? new URL(context.req.url).host;
  if (!isLoopback(host.replace(/:\d+$/, "")))
    throw new CortexError("forbidden", "this server answers only to localhost");
  await next();
};

/** Stands before authentication. A request from a foreign page does not run at all; hiding its reply is not enough. */
export function allowedOriginsOnly(origins: readonly string[]): MiddlewareHandler {
  const allowed = new Set(origins.filter((origin) => origin !== "*" && origin !== "null"));
  return async (context, next) => {
    const origin = context.req.header("origin");
    if (origin === undefined) return next();
    if (!allowed.has(origin)) {
      if (origin.replace(/^https?:\/\//, "") === context.req.header("host")) return next();
      throw new CortexError("forbidden", "this origin is not in http.allowed_origins");
    }
    if (context.req.method === "OPTIONS") context.res = context.body(null, 204);
    else await next();
    context.header("Access-Control-Allow-Origin", origin);
    context.header("Access-Control-Allow-Headers", "Authorization, X-API-Key, Content-Type");
    context.header("Access-Control-Allow-Methods", "GET, POST, PUT, PATCH, DELETE, OPTIONS");
    context.header("Vary", "Origin");
  };
}
