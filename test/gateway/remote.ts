import { createHash, randomUUID } from "node:crypto";
import { once } from "node:events";
import { serve } from "@hono/node-server";
import { createMcpHandler, Server } from "@modelcontextprotocol/server";
import { Hono } from "hono";
import { onTestFinished } from "vitest";

export async function listen(fetch) {
  const server = serve({ fetch, port: 0, hostname: "127.0.0.1", overrideGlobalObjects: false });
  await once(server, "listening");
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return { origin: `http://127.0.0.1:${server.address().port}`, server };
}

/** An MCP server whose every tool answers with its name. */
export function mcpHandler(options) {
  return createMcpHandler(() => {
    const server = new Server({ name: "remote", version: "1" }, { capabilities: { tools: {} } });
    server.setRequestHandler("tools/list", () => ({ tools: [{ name: "hello", inputSchema: { type: "object" } }] }));
    server.setRequestHandler("tools/call", ({ params }) => ({ content: [{ type: "text", text: params.name }] }));
    return server;
  }, options);
}

/**
 * A protected MCP server and its strict authorization server: exact redirect URIs, PKCE, a resource indicator on
 * every request, and refresh tokens that work once. The tool `write` needs that scope; `never` is always refused.
 */
export async function protectedServer({ describesItself = true } = {}) {
  const app = new Hono();
  const { origin } = await listen(app.fetch);
  const url = `${origin}/mcp`;
  const [clients, codes, access, refresh] = [new Map(), new Map(), new Map(), new Map()];
  const state = { url, origin, access, refresh, authorizations: [], refreshes: 0, tokenStatus: 200, moreScopes: false };
  const mcp = mcpHandler();

  if (describesItself) {
    app.get("/.well-known/oauth-protected-resource/mcp", (c) =>
      c.json({ resource: url, authorization_servers: [origin], scopes_supported: ["read"] }),
    );
  }
  app.get("/.well-known/oauth-authorization-server", (c) =>
    c.json({
      issuer: origin,
      authorization_endpoint: `${origin}/oauth/authorize`,
      token_endpoint: `${origin}/oauth/token`,
      registration_endpoint: `${origin}/oauth/register`,
      response_types_supported: ["code"],
      code_challenge_methods_supported: ["S256"],
    }),
  );
  app.post("/oauth/register", async (c) => {
    const client = { ...(await c.req.json()), client_id: randomUUID() };
    clients.set(client.client_id, client);
    return c.json(client, 201);
  });
  app.get("/oauth/authorize", (c) => {
    const query = c.req.query();
    const known =
      query.client_id === "configured" || clients.get(query.client_id)?.redirect_uris[0] === query.redirect_uri;
    if (!known || query.resource !== url) return c.text("bad request", 400);
    state.authorizations.push(query);
    const code = randomUUID();
    codes.set(code, query);
    return c.redirect(`${query.redirect_uri}?${new URLSearchParams({ code, state: query.state })}`);
  });
  app.post("/oauth/token", async (c) => {
    if (state.tokenStatus !== 200) return c.text("down", state.tokenStatus);
    const form = await c.req.parseBody();
    const refreshing = form.grant_type === "refresh_token";
    if (refreshing) state.refreshes++;
    const grant = refreshing ? refresh.get(form.refresh_token) : codes.get(form.code);
    refresh.delete(form.refresh_token);
    const proven =
      refreshing || createHash("sha256").update(form.code_verifier).digest("base64url") === grant?.code_challenge;
    if (!grant || !proven || form.resource !== url) return c.json({ error: "invalid_grant" }, 400);
    const tokens = { access_token: randomUUID(), refresh_token: randomUUID(), token_type: "Bearer", expires_in: 3600 };
    access.set(tokens.access_token, grant);
    refresh.set(tokens.refresh_token, grant);
    return c.json(tokens);
  });
  app.all("/mcp", async (c) => {
    const grant = access.get(c.req.header("authorization")?.slice("Bearer ".length));
    if (!grant || state.refusesAll) return c.body(null, 401, { "www-authenticate": 'Bearer error="invalid_token"' });
    const tool = c.req.header("mcp-name");
    const needed = state.moreScopes ? randomUUID() : ["write", "never"].find((name) => name === tool);
    if (needed && (needed === "never" || !grant.scope.split(" ").includes(needed))) {
      return c.body(null, 403, { "www-authenticate": `Bearer error="insufficient_scope", scope="${needed}"` });
    }
    return mcp.fetch(c.req.raw);
  });
  return state;
}
