import { afterAll, beforeAll, onTestFinished } from "vitest";
import { loadConfig } from "../../src/config/load.js";
import { startTeamServer } from "../../src/http/team/server.js";
import { createToken } from "../../src/memory/tokens.js";
import { openPostgres } from "../../src/store/postgres/store.js";
import { jsonLog } from "../../src/system/log.js";
import { tempHome } from "../../test/support/home.js";
import { apiAt } from "../../test/support/server.js";
import { type Cluster, startCluster } from "./cluster.js";

/** One cluster for the tests of a file. Call it at the top of the file, and use it inside tests and hooks. */
export function clusterForFile() {
  const cluster = {} as Cluster;
  beforeAll(async () => void Object.assign(cluster, await startCluster()));
  afterAll(() => cluster.remove?.());
  return cluster;
}

/** Opens the database at `url` until the test ends. */
export async function tempDatabase(url, options?) {
  const database = await openPostgres(url, options);
  onTestFinished(() => database.close());
  return database;
}

/** Calls MCP tools over `/mcp`. `ok` is false for a refused request and for a tool's error alike. */
export function mcpAt(url, token, scopeId) {
  const send = async (method, params?) => {
    const response = await fetch(`${url}/mcp?tools=all&scope_id=${encodeURIComponent(scopeId)}`, {
      method: "POST",
      headers: {
        ...(token && { authorization: `Bearer ${token}` }),
        accept: "application/json, text/event-stream",
        "content-type": "application/json",
      },
      body: JSON.stringify({ jsonrpc: "2.0", id: 1, method, params }),
    });
    const text = await response.text();
    const { result } = JSON.parse(/^data: (.*)$/m.exec(text)?.[1] ?? text);
    return { status: response.status, ok: result !== undefined && !result.isError, result, text };
  };
  return { send, call: (name, input = {}) => send("tools/call", { name, arguments: input }) };
}

/** A replica in this process, on a free loopback port, until the test ends. */
export async function tempTeamServer(databaseUrl, config = {}) {
  const { env } = tempHome({ ...config, database: { url: databaseUrl, ...config.database } });
  const logged: string[] = [];
  const server = await startTeamServer(
    env,
    loadConfig(env).config,
    jsonLog((line) => logged.push(line)),
  );
  onTestFinished(() => server.close());
  /** Makes a token, and gives it with a client that uses it. */
  const member = async (grant = {}) => {
    const made = await createToken(server.team.pool, { tenant: "acme", scopes: ["*"], role: "admin", ...grant });
    return { ...made, api: apiAt(server.url, made.token) };
  };
  return { url: server.url, team: server.team, logged, member };
}
