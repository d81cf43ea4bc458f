import { get } from "node:http";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { expect, onTestFinished, test } from "vitest";
import { teamApp } from "../../src/http/team/server.js";
import { FULL_ACCESS } from "../../src/memory/access.js";
import { saveMemory } from "../../src/memory/memories.js";
import { citeCode } from "../../src/recall/citations/cite.js";
import { trimAuditLog } from "../../src/store/postgres/audit.js";
import { tempRepo } from "../../test/support/home.js";
import { query } from "./cluster.js";
import { clusterForFile, mcpAt, tempTeamServer } from "./support.js";

const cluster = clusterForFile();
const note = { scope_id: "app", title: "Deploys", content: "We deploy to zanzibar" };

async function start(config = {}) {
  const databaseUrl = await cluster.createDatabase();
  return { databaseUrl, ...(await tempTeamServer(databaseUrl, config)) };
}

test("a token's rate limit is shared by the replicas, spares other tokens, and refills", async () => {
  const config = { team: { rate_limit: 1 } };
  const { databaseUrl, url, member } = await start(config);
  const urls = [url, (await tempTeamServer(databaseUrl, config)).url];
  const { token, api } = await member();
  const headers = { "x-api-key": token };
  const replies = await Promise.all([0, 1, 0, 1, 0, 1].map((side) => fetch(`${urls[side]}/api/me`, { headers })));
  const outcomes = replies.map((reply) => `${reply.status} ${reply.headers.get("retry-after")}`);
  expect(outcomes.sort()).toEqual(["200 null", ...Array(5).fill("429 60")]);
  expect((await (await member()).api("GET", "/api/me")).status).toBe(200);

  // An hour's rest is worth no more than a minute's.
  await query(databaseUrl, "update rate_buckets set counted_at = counted_at - interval '1 hour'");
  expect([(await api("GET", "/api/me")).status, (await api("GET", "/api/me")).status]).toEqual([200, 429]);
  const unlimited = await tempTeamServer(databaseUrl, { team: { rate_limit: 0 } });
  expect((await fetch(`${unlimited.url}/api/me`, { headers })).status).toBe(200);
});

test("a token ends when it expires, and none that it makes lasts longer or leaves the tenant", async () => {
  const { databaseUrl, member } = await start();
  const { api, expires_at } = await member({ expires: "1d" });
  const make = async (more) => (await api("POST", "/api/tokens", { scopes: ["*"], role: "read", ...more })).body;
  for (const more of [{ tenant: "globex" }, { expires: "2d" }]) {
    expect(await make(more)).toMatchObject({ tenant: "acme", expires_at: expires_at.toISOString() });
  }
  expect(Date.parse((await make({ expires: "1h" })).expires_at)).toBeLessThan(expires_at.getTime());
  await query(databaseUrl, "update tokens set expires_at = now()");
  expect((await api("GET", "/api/me")).status).toBe(401);
});

test("hints, aliases, links, session ids and row numbers stay inside the grant", async () => {
  const { member } = await start();
  const { api: admin } = await member();
  const { api } = await member({ scopes: ["app", "old"], role: "write" });
  const save = async (scope_id) => (await admin("POST", "/api/observations", { ...note, scope_id })).body.id;
  const [hidden] = [await save("App"), await save("old")];
  const hints = async (as) =>
    (await as("POST", "/api/recall", { scope_id: "app", query: "deploy" })).body.scope.similar;
  expect([await hints(admin), await hints(api)]).toEqual([["App"], []]);

  const edge = { from_obs_id: await save("app"), to_obs_id: hidden, relation_type: "supersedes" };
  expect((await api("POST", "/api/graph/edges", edge)).status).toBe(404);
  expect((await admin("GET", "/api/observations/1")).status).toBe(404);

  await admin("POST", "/api/sessions", { scope_id: "App", id: "s1", directory: "/" });
  expect((await api("POST", "/api/sessions", { scope_id: "app", id: "s1", directory: "/" })).status).toBe(201);

  await admin("POST", "/api/scopes/merge", { from: "old", into: "App" });
  for (const reply of [
    await api("GET", "/api/stats?scope_id=old"),
    await api("POST", "/api/observations", { ...note, scope_id: "old" }),
  ]) {
    expect(reply.status).toBe(403);
    expect(reply.body.error).not.toContain("App");
  }
  const { api: narrowAdmin } = await member({ scopes: ["app"] });
  expect((await narrowAdmin("POST", "/api/scopes/merge", { from: "App", into: "app" })).status).toBe(403);
});

test("the audit log says who did what, and neither it nor the log nor the metrics hold content", async () => {
  const { databaseUrl, url, team, logged, member } = await start();
  const [admin, reader] = [await member(), await member({ role: "read", scopes: ["app"] })];
  const saved = await admin.api("POST", "/api/observations", note);
  const { id } = saved.body;
  await reader.api("GET", "/api/search?scope_id=app&q=zanzibar");
  await reader.api("GET", "/api/stats?scope_id=other");
  await reader.api("DELETE", `/api/observations/${id}`);
  await reader.api("GET", "/api/observations/zanzibar");
  await reader.api("GET", "/api/zanzibar");
  const mcp = mcpAt(url, reader.token, "app");
  await mcp.call("cortex_search", { query: "zanzibar" });
  await mcp.call("cortex_save", note);
  await mcp.call("zanzibar");

  const audit = (await admin.api("GET", "/api/audit")).body;
  expect(
    audit.map((entry) => [entry.token_id, entry.action, entry.status, entry.scope_id, entry.target]).reverse(),
  ).toEqual([
    [admin.id, "POST /api/observations", 201, "app", id],
    [reader.id, "GET /api/search", 200, "app", null],
    [reader.id, "GET /api/stats", 403, "other", null],
    [reader.id, "DELETE /api/observations/{id}", 403, "app", id],
    [reader.id, "GET /api/observations/{id}", 400, null, null],
    [reader.id, "GET /*", 404, null, null],
    [reader.id, "mcp cortex_search", 200, "app", null],
    [reader.id, "mcp cortex_save", 403, "app", null],
    [reader.id, "mcp unknown", 422, "app", null],
  ]);
  expect(audit.at(-1).request_id).toBe(saved.headers.get("x-request-id"));
  expect((await admin.api("GET", `/api/audit?before=${audit[1].id}&limit=2`)).body).toEqual(audit.slice(2, 4));

  const metrics = await (await fetch(`${url}/metrics`)).text();
  expect(metrics).toContain('cortex_http_requests_total{method="GET",route="/api/stats",status="403"} 1');
  expect(metrics).not.toContain("acme");
  expect(JSON.parse(logged[0])).toMatchObject({ action: "POST /api/observations", status: 201, tenant: "acme" });
  for (const secret of ["zanzibar", admin.token])
    expect(JSON.stringify([audit, logged, metrics])).not.toContain(secret);

  await query(databaseUrl, "update audit_log set time = time - interval '91 days' where position <= 9");
  await trimAuditLog(team.pool, 90);
  expect(await query(databaseUrl, "select distinct action from audit_log")).toEqual([{ action: "GET /api/audit" }]);
});

test("it runs no hook, has no gateway and reads no file", async () => {
  const { url, team, member } = await start();
  const { api, token } = await member();
  const directory = tempRepo(undefined, { "deploy.ts": "export const target = 'zanzibar';\n" });
  expect((await api("POST", "/api/observations", { ...note, directory, cite: ["deploy.ts:1-1"] })).status).toBe(400);
  const citations = citeCode(directory, ["deploy.ts:1-1"], directory);
  await saveMemory(team.as("acme", FULL_ACCESS).ledger, "app", { ...note, citations });
  const request = { scope_id: "app", query: "deploy zanzibar", directory };
  const [{ body: recalled }, { body: context }] = [
    await api("POST", "/api/recall", request),
    await api("POST", "/api/context", request),
  ];
  expect([...recalled.hits, ...context.items].map((hit) => hit.freshness)).toEqual([undefined, undefined]);
  expect(Object.keys((await api("GET", "/api/openapi.json")).body.paths).join()).not.toMatch(/hook|gateway/);

  const client = new Client({ name: "test", version: "0" });
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await client.connect(
    new StreamableHTTPClientTransport(new URL(`${url}/mcp?scope_id=app&tools=all`), { requestInit }),
  );
  onTestFinished(() => client.close());
  expect((await client.listTools()).tools.filter(({ name }) => !name.startsWith("cortex_"))).toEqual([]);
  expect(JSON.stringify(await client.callTool({ name: "cortex_search", arguments: { query: "deploy" } }))).toContain(
    "zanzibar",
  );
  expect((await api("POST", "/mcp?scope_id=app", [{ jsonrpc: "2.0", id: 1, method: "tools/list" }])).status).toBe(400);
});

test("text that PostgreSQL cannot hold is never a 500", async () => {
  const { api } = await (await start()).member();
  expect((await api("POST", "/api/observations", { ...note, content: "a\0b \ud800" })).body.content).toBe("ab \ufffd");
  for (const path of [
    "observations?type=%00",
    "sources?scope_id=app&session_id=%00",
    "stats?scope_id=%00",
    "sessions/%00",
  ]) {
    expect([400, 404], path).toContain((await api("GET", `/api/${path}`)).status);
  }
});

test("it answers to a proxy's host name, and the metrics can have a token of their own", async () => {
  const { url } = await start({ team: { metrics_token: "scraper" } });
  const status = (path, headers) =>
    new Promise((resolve) => get(url + path, { headers, agent: false }, (reply) => resolve(reply.resume().statusCode)));
  expect(await status("/health", { host: "cortex.example.com" })).toBe(200);
  expect([await status("/metrics", {}), await status("/metrics", { authorization: "Bearer scraper" })]).toEqual([
    401, 200,
  ]);
});

test("without a token of their own, the metrics answer only on loopback and not through a proxy", async () => {
  const { team } = await start();
  const status = async (host, headers = {}) =>
    (await teamApp(team).request(`http://${host}/metrics`, { headers })).status;
  expect(await status("127.0.0.1:7438")).toBe(200);
  expect(await status("cortex.example.com")).toBe(401);
  expect(await status("127.0.0.1:7438", { "x-forwarded-for": "203.0.113.5" })).toBe(401);
  team.cortex.config.http.host = "0.0.0.0";
  expect(await status("127.0.0.1:7438")).toBe(401);
});

test("a personal memory is refused, over HTTP and MCP", async () => {
  const { url, member } = await start();
  const { api, token } = await member();
  const memory = { title: "Mine", content: "zanzibar", scope: "personal" };
  const posted = await api("POST", "/api/observations", { scope_id: "app", ...memory });
  expect(posted).toMatchObject({ status: 400, body: { error: expect.stringContaining("no personal memory") } });
  for (const tool of ["cortex_save", "cortex_session_summary"])
    expect((await mcpAt(url, token, "app").call(tool, memory)).text).toContain("no personal memory");
  expect((await api("GET", "/api/observations?scope_id=app")).body).toEqual([]);
});

test("a second token's handoff on a line stands beside the first's, until it accepts that one", async () => {
  const { member } = await start();
  const [ada, ben] = [await member({ role: "write" }), await member({ role: "write" })];
  const write = async ({ api }, fields) =>
    (await api("POST", "/api/handoffs", { scope_id: "app", line: "main", objective: "Move billing", ...fields })).body;
  const first = await write(ada, { progress: ["Schema done"], blockers: ["No keys"] });
  const second = await write(ben, {});
  expect(second).toMatchObject({ revision: 1, progress: [], blockers: [] });
  expect(await write(ada, { next_step: "Routes" })).toMatchObject({ id: first.id, revision: 2, blockers: ["No keys"] });
  const others = async ({ api }) =>
    (await api("GET", "/api/handoffs?scope_id=app")).body.flatMap((each) => (each.from_elsewhere ? each.id : []));
  expect([await others(ada), await others(ben)]).toEqual([[second.id], [first.id]]);
  await ben.api("POST", `/api/handoffs/${first.id}/respond`, { action: "accept" });
  expect(await others(ben)).toEqual([]);
});

test("requests at the same time each get their audit entry", async () => {
  const { api } = await (await start()).member();
  const scopes = Array.from({ length: 20 }, (_, index) => `scope-${index}`);
  await Promise.all(scopes.map((scope) => api("GET", `/api/stats?scope_id=${scope}`)));
  expect((await api("GET", "/api/audit")).body.map(({ scope_id }) => scope_id).sort()).toEqual(scopes.sort());
});
