import { type Context, Hono, type MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import type { Cortex } from "../runtime/cortex.js";
import { CortexError } from "../system/errors.js";
import { isLoopback } from "../system/loopback.js";
import { parseJsonBytes, validate } from "../system/validate.js";
import type { Authenticate } from "./auth.js";
import { errorReply } from "./errors.js";
import { allowedOriginsOnly, loopbackHostOnly } from "./origin.js";
import { MIB, type Route } from "./route.js";

export interface AppOptions {
  cortex: Cortex;
  routes: readonly Route[];
  authenticate: Authenticate;
  /** Lets anyone call the routes that are marked `openWithNoAuth`. */
  noAuth?: boolean;
  /** Runs around every request, the refused ones too. */
  observe?: MiddlewareHandler;
  /** Answers to any host name even on loopback, as a server behind a proxy must. */
  anyHost?: boolean;
}

/** The API. More can be mounted on the result; it then stands behind the same checks of host and origin. */
export function createApp({ cortex, routes, authenticate, noAuth = false, observe, anyHost }: AppOptions): Hono {
  const app = new Hono();

  async function admit(http: Context, open: boolean): Promise<Cortex> {
    const caller = open ? cortex : await authenticate(http);
    if (caller) return caller;
    http.header("WWW-Authenticate", 'Bearer realm="cortex"');
    throw new CortexError("unauthorized", "missing or invalid API token");
  }

  if (observe) app.use(observe);
  app.use(allowedOriginsOnly(cortex.config.http.allowed_origins));
  if (!anyHost && isLoopback(cortex.config.http.host)) app.use(loopbackHostOnly);

  for (const route of routes) {
    const maxSize = route.maxBytes ?? MIB;
    const onError = (http: Context): never => {
      // The rest of the body is never read, so the connection cannot carry another request.
      http.header("Connection", "close");
      throw new CortexError("too_large", `the request is larger than the limit of ${maxSize} bytes`);
    };
    const limit = bodyLimit({ maxSize, onError });
    app.on(route.method, route.path.replace("{id}", ":id"), async (http) => {
      const caller = await admit(http, noAuth && route.openWithNoAuth === true);
      // Counting a body's bytes turns it into a web stream, which costs more than most requests do.
      const length = route.method === "GET" ? "0" : http.req.header("content-length");
      if (length === undefined) await limit(http, async () => undefined);
      else if (Number(length) > maxSize) onError(http);
      const schema = route.readsBody ? undefined : route.body;
      // The content type is not checked, since `curl -d` and older plugins send the wrong one.
      const sent = schema && parseJsonBytes(await http.req.arrayBuffer());
      const reply = await route.handle({
        sent,
        body: schema && validate(schema, sent),
        query: route.query && validate(route.query, http.req.query()),
        id: http.req.param("id") ?? "",
        cortex: caller,
        http,
      });
      return reply instanceof Response ? reply : http.json(reply, route.status ?? 200);
    });
  }

  app.notFound(async (http) => {
    const { method, path } = http.req;
    if (path.startsWith("/api/")) await admit(http, noAuth);
    const allowed = routes.filter((route) => new RegExp(`^${route.path.replace("{id}", "[^/]+")}$`).test(path));
    if (allowed.length === 0) throw new CortexError("not_found", "route not found");
    http.header("Allow", allowed.map((route) => route.method).join(", "));
    return http.json({ error: `${method} is not allowed here`, code: "invalid_request" }, 405);
  });
  app.onError((error, http) => errorReply(http, error, cortex.log));
  return app;
}
