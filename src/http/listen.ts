import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import type { Hono } from "hono";
import { CortexError, codeOf } from "../system/errors.js";

export interface Listener {
  /** Ready for a URL, and reachable from this machine. */
  host: string;
  port: number;
  url: string;
  /** Stops accepting, and gives the requests under way `graceMs` to finish. */
  close(graceMs?: number): Promise<void>;
}

export async function listen(
  app: Hono,
  address: { host: string; port: number },
  onRequest?: () => void,
): Promise<Listener> {
  const server = createServer(getRequestListener(app.fetch));
  // Longer than proxies keep an idle connection, so that they never send a request into one that is closing.
  server.keepAliveTimeout = 125_000;
  if (onRequest) server.on("request", onRequest);
  try {
    await once(server.listen(address.port, address.host), "listening");
  } catch (error) {
    if (codeOf(error) !== "EADDRINUSE") throw error;
    const message = `another program holds port ${address.port}; set http.port in the config file (or CORTEX_HTTP_PORT) to a free one`;
    throw new CortexError("unavailable", message);
  }
  const { address: bound, family, port } = server.address() as AddressInfo;
  const host = ["0.0.0.0", "::"].includes(bound) ? "127.0.0.1" : family === "IPv6" ? `[${bound}]` : bound;
  return {
    host,
    port,
    url: `http://${host}:${port}`,
    async close(graceMs = 2000) {
      const cutOff = setTimeout(() => server.closeAllConnections(), graceMs);
      // A connection that was busy at the start becomes idle later, and would otherwise stay until the cut-off.
      const sweep = setInterval(() => server.closeIdleConnections(), 10);
      await once(server.close(), "close");
      clearTimeout(cutOff);
      clearInterval(sweep);
    },
  };
}
