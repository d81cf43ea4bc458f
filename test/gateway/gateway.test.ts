// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are the variables of users' files
import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { expect, onTestFinished, test } from "vitest";
import { ENTRY } from "../../src/config/package.js";
import { startLocalServer } from "../../src/http/local-server.js";
import { apiAt } from "../support/server.js";
import { connectToCortex } from "./client.js";
import { ended, eventually, machine, textOf } from "./machine.js";
import { protectedServer } from "./remote.js";

async function host(...args) {
  const connection = await connectToCortex(...args);
  onTestFinished(() => connection.client.close());
  return connection;
}

function start({ env, root }, ...args) {
  const child = spawn(process.execPath, [ENTRY, ...args], { env, cwd: root });
  onTestFinished(() => void child.kill("SIGKILL"));
  return child;
}

const cortex = (m, ...args) => text(start(m, ...args).stdout);

test("a host is offered what it lacks, and progress, cancellation and images cross both hops", async () => {
  const m = machine({ KEY: "the caller's" });
  m.servers({ native: m.entry() });
  m.skill("k", { s: m.entry({ KEY: "${KEY}" }) });
  const { client, load, call } = await host(m, "claude-code");
  const { tools } = await client.listTools();
  const ours = tools.filter(({ name }) => name.startsWith("skill"));
  expect(ours[0].description).toMatch(/grep_app; k: About k$/);
  expect(ours[1].inputSchema.properties.arguments.type).toBe("object");
  expect(JSON.stringify(ours).length).toBeLessThan(650);
  expect(m.starts()).toEqual([]);

  expect(textOf(await load("k"))).toContain("- picture");
  expect(await load("native")).toMatchObject({ isError: true });
  expect(textOf(await call("s", "about"))).toContain("the caller's");
  expect(await call("s", "picture")).toMatchObject({ content: [{ type: "image" }], structuredContent: { n: 1 } });
  const controller = new AbortController();
  const waiting = call(
    "s",
    "wait",
    { file: "never" },
    { signal: controller.signal, onprogress: () => controller.abort() },
  );
  await expect(waiting).rejects.toThrow();
  await eventually(() => expect(m.journal()).toContain("notifications/cancelled"));

  const listed = await cortex(m, "mcp", "list");
  expect(listed).toMatch(new RegExp(`^s +3 +running \\(pid ${m.starts()[0]}\\) +\\S+SKILL\\.md`, "m"));
  await client.close();
  await ended(m.starts()[0]);
});

test.each(["legacy", "auto"])(
  "a client in mode %s is asked for permission and by the server, in one call",
  async (mode) => {
    const m = machine();
    m.skill("k", { s: m.entry({ MODE: "asking" }) });
    m.write(".claude/settings.json", { permissions: { ask: ["mcp__s__ask"] } });
    const options = { capabilities: { elicitation: { form: {} } }, versionNegotiation: { mode } };
    const { client, call } = await host(m, "claude-code", options);
    expect(client.getProtocolEra()).toBe(mode === "auto" ? "modern" : "legacy");
    const answers = [{ action: "decline" }, { action: "accept", content: {} }, { action: "accept", content: { n: 7 } }];
    client.setRequestHandler("elicitation/create", () => answers.shift());
    const requestedSchema = { type: "object", properties: { n: { type: "number" } } };
    const form = { method: "elicitation/create", params: { message: "How many?", requestedSchema } };
    expect(textOf(await call("s", "ask", form))).toContain("the user did not allow");
    expect(m.starts()).toEqual([]);
    expect(JSON.parse(textOf(await call("s", "ask", form))).result).toEqual({ action: "accept", content: { n: 7 } });
    expect(m.journal().filter((line) => line === "tools/call ask")).toHaveLength(1);
  },
);

test("SIGKILL to `cortex mcp` still ends the server's whole group", async () => {
  const m = machine();
  m.servers({ s: m.entry() });
  const { pid, call } = await host(m, "test", { versionNegotiation: { mode: { pin: "2026-07-28" } } });
  const grandchild = JSON.parse(textOf(await call("s", "fork"))).pid;
  process.kill(pid, "SIGKILL");
  await ended(m.starts()[0]);
  await ended(grandchild);
  expect(JSON.parse(await cortex(m, "mcp", "list", "--json")).at(-1)).toMatchObject({ name: "s", state: "idle" });
});

test("a login by pasting serves two processes, which race on one rotating refresh token", async () => {
  const remote = await protectedServer();
  const m = machine({ SSH_CONNECTION: "yes" });
  m.servers({ s: { url: remote.url } });
  const hosts = await Promise.all([host(m), host(m)]);
  const calls = async () => (await Promise.all(hosts.map(({ call }) => call("s", "hello")))).map(textOf);
  const [, command] = (await calls())[0].split("run: cortex ");

  const login = start(m, ...command.split(" "));
  let said = "";
  login.stderr.on("data", (chunk) => {
    said += chunk;
  });
  await eventually(() => expect(said).toContain("paste"));
  const page = await fetch(said.match(/^http\S+/m)[0], { redirect: "manual" });
  login.stdin.write(`${page.headers.get("location")}\n`);
  expect(await once(login, "exit")).toEqual([0, null]);

  for (const refreshes of [0, 1, 2, 3]) {
    expect([await calls(), remote.refreshes]).toEqual([["hello", "hello"], refreshes]);
    remote.access.clear();
  }
  expect(await cortex(m, "mcp", "oauth", "status", "s")).toContain("logged in; scopes read");
  m.servers({ s: { url: remote.url, disabled: true } });
  expect(await cortex(m, "mcp", "oauth", "logout", "s")).toContain("Logged out");
  expect((await calls())[0]).toContain("needs a login");
});

test.each([
  [false, '"KEY":"from the runtime"'],
  [true, "KEY is not set"],
])("over HTTP, a runtime lends its variables only if the user started it (auto: %s)", async (auto, expected) => {
  const m = machine({ KEY: "from the runtime", CORTEX_HTTP_PORT: "0", CORTEX_GATEWAY_IDLE_SECONDS: "0.05" });
  m.servers({ s: m.entry({ KEY: "${KEY}" }) });
  const server = await startLocalServer(m.env, { auto });
  onTestFinished(() => server.close());
  const { token } = server.runtime;
  const client = new Client({ name: "test", version: "1" });
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(`${server.url}/mcp?scope_id=a`), { requestInit }));
  const result = await client.callTool({ name: "skill_mcp", arguments: { mcp_name: "s", tool_name: "about" } });
  expect(textOf(result)).toContain(expected);
  await client.close();
  await Promise.all(m.starts().map(ended));

  const { body } = await apiAt(server.url, token)("GET", `/api/mcp/servers?cwd=${m.root}`);
  expect(body.servers.at(-1)).toMatchObject({ name: "s", tier: 2, values: { KEY: "${KEY}", JOURNAL: "***" } });
});
