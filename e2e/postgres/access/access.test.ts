// Tries every route and tool of the team server with every role, a token for other scopes, and a second tenant.
import { randomUUID } from "node:crypto";
import { beforeAll, expect, test } from "vitest";
import { teamApp } from "../../../src/http/team/server.js";
import { selectTools } from "../../../src/mcp/server.js";
import { RIGHTS } from "../../../src/model/rights.js";
import { query } from "../cluster.js";
import { clusterForFile, mcpAt, tempTeamServer } from "../support.js";
import type { Case, Cases, Fixture } from "./case.js";

const files = import.meta.glob<Cases>("./*.cases.ts", { eager: true, import: "cases" });
const table = Object.values(files).flatMap((cases) =>
  Object.entries(cases).flatMap(([name, each]) => [each].flat().map((entry) => ({ name, ...entry }))),
);

const cluster = clusterForFile();
let databaseUrl: string;
beforeAll(async () => {
  databaseUrl = await cluster.createDatabase();
});

test("every route and tool has a case", async () => {
  const { team } = await tempTeamServer(databaseUrl);
  const mounted = teamApp(team).routes.filter(({ method, path }) => method !== "ALL" || path !== "/*");
  const routes = mounted.map(({ method, path }) => `${method} ${path.replace(":id", "{id}")}`);
  const tools = selectTools({ cortex: team.as("acme", () => true), scopeId: "app" }, "all").map(({ name }) => name);
  // The tools' cases stand for /mcp. The probes and the dashboard's files hold no tenant's data.
  const open = ["/live", "/ready", "/health", "/metrics", "/", "/dashboard", "/assets/:name"];
  const apart = ["POST /mcp", ...open.map((path) => `GET ${path}`)];
  const served = [...routes.filter((name) => !apart.includes(name)), ...tools];
  const covered = table.map(({ name }) => name);
  const missing = served.filter((name) => !covered.includes(name));
  expect(missing, `add a case to e2e/postgres/access/*.cases.ts for: ${missing.join(", ")}`).toEqual([]);
  expect(
    covered.filter((name) => !served.includes(name)),
    "cases for what is not served",
  ).toEqual([]);
});

async function seed(server, tenant): Promise<Fixture> {
  const { api: admin } = await server.member({ tenant });
  const [scope, sibling] = ["git:example.com/team/app", "git:example.com/team/aapp"];
  const [secret, session] = ["zanzibar", randomUUID()];
  const made = async (path, body) => {
    const reply = await admin("POST", path, { scope_id: scope, ...body });
    expect(reply.status, `${path}: ${reply.body.error}`).toBeLessThan(300);
    return reply.body.id;
  };
  const save = (title, more = {}) =>
    made("/api/observations", { title: `${title} ${secret}`, content: `${title} in ${secret}`, ...more });
  await made("/api/sessions", { id: session, directory: `/${secret}` });
  await made("/api/sources", { sources: [{ source_id: "s", content: `deploy to ${secret}`, session_id: session }] });
  await save("Sibling", { scope_id: sibling });
  const [memory, linked, retired] = [await save("Deploy"), await save("Rollback"), await save("Old")];
  await made(`/api/observations/${retired}/archive`, {});
  const link = await made("/api/graph/edges", { from_obs_id: memory, to_obs_id: linked, relation_type: "references" });
  const [{ id: source }] = (await admin("GET", `/api/sources?scope_id=${scope}`)).body;
  const { id: token } = await server.member({ tenant, name: secret });
  return { scope, sibling, secret, session, memory, linked, retired, link, source, token, admin };
}

/** Every row that a tenant has, but for its audit log. */
async function rowsOf(tenant) {
  const [{ rows }] = await query(
    databaseUrl,
    `select string_agg(query_to_xml(format('select * from %I where tenant = %L order by id', table_name, $1::text),
       false, false, '')::text, '' order by table_name) as rows
     from information_schema.columns where column_name = 'tenant' and table_name <> 'audit_log'`,
    [tenant],
  );
  return rows;
}

async function attempt(url, token, name, scope, { id = "", query = {}, body }) {
  const [method, path] = name.split(" ");
  if (path === undefined) {
    const { status, ok, text } = await mcpAt(url, token, scope).call(name, body);
    const refusal = /no \w+ access/.test(text) ? 403 : 422;
    return { status: ok || status !== 200 ? status : refusal, text };
  }
  const response = await fetch(`${url}${path.replace("{id}", encodeURIComponent(id))}?${new URLSearchParams(query)}`, {
    method,
    headers: token ? { authorization: `Bearer ${token}` } : {},
    body: body === undefined ? undefined : JSON.stringify(body),
  });
  return {
    status: response.status,
    text: `${response.headers.get("x-cortex-scope-similar")} ${await response.text()}`,
  };
}

test.for(table)("$name, by $by, needs $needs", async ({ name, needs, by, request }: Case & { name: string }) => {
  const server = await tempTeamServer(databaseUrl);
  const tokenFor = async (tenant, role, scopes) => (await server.member({ tenant, role, scopes })).token;
  const prepare = async () => {
    const tenant = randomUUID();
    const fixture = await seed(server, tenant);
    const sent = (await request?.(fixture)) ?? {};
    return {
      tenant,
      fixture,
      sent,
      as: (token, scope = fixture.scope) => attempt(server.url, token, name, scope, sent),
    };
  };
  const grants = [...RIGHTS.map((role) => [role, ["git:example.com/team/*"]]), ["admin", ["*"]]] as const;
  const lowest = needs === "tenant" ? RIGHTS.length : RIGHTS.indexOf(needs);

  const { tenant, fixture, sent, as } = await prepare();
  const tooLow = await Promise.all(grants.slice(0, lowest).map(([role, scopes]) => tokenFor(tenant, role, scopes)));
  const near = "git:example.com/team/ap";
  const neighbour = await tokenFor(tenant, "admin", [near]);
  const stranger = await tokenFor(randomUUID(), "admin", ["*"]);
  // The neighbour's token in a tenant without data: what it is told is what "does not exist" sounds like.
  const lonelyNeighbour = await tokenFor(randomUUID(), "admin", [near]);
  const before = await rowsOf(tenant);

  for (const token of [undefined, "cxt_wrong"]) expect((await as(token)).status).toBe(401);
  for (const token of tooLow) expect((await as(token)).status, "a role that is too low").toBe(403);

  const outside = await as(neighbour);
  if (by === "scope" || needs === "tenant") expect(outside.status, "a scope outside the grant").toBe(403);
  else if (by === "all") expect(outside.status).toBeLessThan(300);
  if (by !== "all") expect(outside, "as if it did not exist").toEqual(await as(lonelyNeighbour));

  const replies = [outside, await as(stranger)];
  // A tool's scope is its connection's, so the neighbour can also try the ids from a scope of its own.
  if (!name.includes(" ") && needs === "read") replies.push(await as(neighbour, near));
  const { admin: _admin, ...facts } = fixture;
  const named = JSON.stringify([sent, name.includes(" ") ? "" : fixture.scope]);
  const unnamed = Object.values(facts).filter((fact) => !named.includes(fact));
  for (const { status, text } of replies) {
    expect(status, text).toBeLessThan(500);
    for (const fact of unnamed) expect(text).not.toContain(fact);
    expect(text, "a count of what is not the caller's").not.toMatch(/(memories|sources|links)\\?":[1-9]/);
  }
  expect(await rowsOf(tenant), "refused callers change nothing").toBe(before);

  // A success may use up the data, so each role gets its own.
  for (const [index, [role, scopes]] of grants.slice(lowest).entries()) {
    const own = index === 0 || needs === "read" ? { tenant, as } : await prepare();
    const { status, text } = await own.as(await tokenFor(own.tenant, role, scopes));
    expect(status, `${role} on ${scopes}: ${text}`).toBeLessThan(300);
  }
});
