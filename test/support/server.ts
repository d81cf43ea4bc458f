import { onTestFinished } from "vitest";
import { startLocalServer } from "../../src/http/local-server.js";
import { tempHome } from "./home.js";

/** Calls an API. A string body is sent as it is. */
export function apiAt(url, token) {
  return async (method, path, body?, headers = {}) => {
    const response = await fetch(url + path, {
      method,
      headers: { ...(token && { authorization: `Bearer ${token}` }), ...headers },
      body: body === undefined || typeof body === "string" ? body : JSON.stringify(body),
    });
    const text = await response.text();
    return { status: response.status, headers: response.headers, body: text ? JSON.parse(text) : undefined };
  };
}

/** A real runtime in this process, on a free loopback port and a throw-away home. */
export async function tempServer(config = {}, options = {}) {
  const home = tempHome(config);
  const server = await startLocalServer(home.env, options);
  onTestFinished(() => server.close());
  const { cortex, token } = server.runtime;
  return { ...home, ...server, cortex, token, api: apiAt(server.url, token) };
}
