// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are the variables of users' files
// Servers and entries as they are in use, which is not always as the specification has them.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { eventually, machine, textOf } from "../../test/gateway/machine.js";
import { listen, mcpHandler } from "../../test/gateway/remote.js";
import { neededVariables } from "./catalog.js";
import { gatewayFindings, overview } from "./overview.js";

const tool = (gateway, tool_name, args, call) => gateway.call({ mcp_name: "s", tool_name, arguments: args }, call);
const ask = async (...request) => JSON.parse(textOf(await tool(...request)));
const stateOf = (m) => overview(m.viewpoint()).servers.at(-1);

describe("loose servers", () => {
  const strict = { type: "object", properties: { n: { type: "number" } }, required: ["n"] };
  const lists = {
    "tools/list": {
      tools: [
        { name: "untyped", inputSchema: { anyOf: [strict] } },
        { name: "bare", description: null },
        { description: "no name" },
        { name: "typed", inputSchema: { type: "object", required: true }, outputSchema: strict },
        { name: "broken", inputSchema: {}, outputSchema: { $ref: "#/nowhere" } },
      ],
      nextCursor: null,
    },
    "prompts/list": { prompts: [{ name: "greet", arguments: null }, 7] },
    "resources/list": { resources: [{ uri: "x://y", size: "big" }] },
  };

  async function looseServer(capabilities = { tools: {}, prompts: {}, resources: {} }) {
    const { origin } = await listen(async (request) => {
      if (request.method !== "POST") return new Response(null, { status: 405 });
      const { id, method, params } = await request.json();
      if (id === undefined) return new Response(null, { status: 202 });
      const hello = { protocolVersion: "2025-06-18", capabilities, serverInfo: { name: "loose", version: "1" } };
      const result = { ...lists, initialize: hello, "tools/call": params?.arguments }[method];
      return Response.json({
        jsonrpc: "2.0",
        id,
        ...(result ? { result } : { error: { code: -32601, message: "no" } }),
      });
    });
    const m = machine();
    m.servers({ s: { url: origin } });
    return m.gateway();
  }

  test("a loose entry hides no other, and is listed itself if it has a name", async () => {
    expect(textOf(await (await looseServer()).load("s"))).toMatch(
      /- untyped\n {2}arguments: {"anyOf"[\s\S]*- bare\n[\s\S]*- typed\n[\s\S]*- broken\n[\s\S]*x:\/\/y[\s\S]*greet\(\)/,
    );
  });

  test("asking for a tool of a server that has none prints nothing", async () => {
    const debug = vi.spyOn(console, "debug");
    onTestFinished(() => debug.mockRestore());
    const gateway = await looseServer({ resources: {} });
    expect(await gateway.load("s", "typed").then(textOf, String)).toContain("typed");
    expect(debug).not.toHaveBeenCalled();
  });

  test("what a tool answered arrives, whatever its schema promised", async () => {
    const gateway = await looseServer();
    await gateway.load("s");
    const content = [{ type: "text", text: "sent" }];
    for (const result of [{ content }, { content, structuredContent: { n: "one" } }, { content, isError: true }]) {
      expect(await tool(gateway, "typed", result)).toEqual(result);
      expect(await tool(gateway, "broken", result)).toEqual(result);
    }
    const odd = { content: [{ ...content[0], annotations: null }, { type: "json" }], structuredContent: [1] };
    expect(textOf(await tool(gateway, "typed", odd))).toBe('sent\n{"type":"json"}\n[1]');
    expect(textOf(await tool(gateway, "typed", { structuredContent: { n: 1 } }))).toBe('{"n":1}');
  });
});

describe("the last failure", () => {
  test("is kept with its cause and without secrets, until the entry changes", async () => {
    const m = machine({ KEY: "swordfish" });
    m.servers({ s: m.entry({ MODE: "fail", SERVICE: "${KEY}" }) });
    await expect(m.gateway().load("s")).rejects.toThrow();
    const reason = "it exited with code 2\nIts stderr ends:\nno database, key ***";
    expect(stateOf(m)).toMatchObject({ state: "failed", reason });
    expect(gatewayFindings(m.viewpoint())).toMatchObject([{ message: expect.stringContaining(reason) }]);
    m.servers({ s: m.entry() });
    expect(stateOf(m).state).toBe("idle");
  });

  test("is the host's, whatever variables the viewer has; a start clears it and a crash sets it", async () => {
    const m = machine();
    m.servers({ s: m.entry({ KEY: "${KEY}" }) });
    await expect(m.gateway().load("s")).rejects.toThrow();
    m.env.KEY = "k";
    expect(stateOf(m)).toMatchObject({ state: "failed", reason: "KEY is not set" });
    const gateway = m.gateway();
    await gateway.load("s");
    await gateway.close();
    m.env.KEY = undefined;
    expect(stateOf(m).state).toBe("idle");
    m.env.KEY = "k";
    await expect(tool(m.gateway(), "crash")).rejects.toThrow();
    await eventually(() => expect(stateOf(m).reason).toBe("it exited with code 3 while it was running"));
  });

  test("is not a start that the host called off", async () => {
    const m = machine();
    m.servers({ s: m.entry({ MODE: "silent" }) });
    const gateway = m.gateway();
    const refused = expect(gateway.load("s")).rejects.toThrow();
    await eventually(() => expect(m.starts()).toHaveLength(1));
    await gateway.close();
    await refused;
    expect(stateOf(m).state).toBe("idle");
  });
});

describe("entries", () => {
  test("the user's own server gets their environment without Cortex's secrets, and a project's does not", async () => {
    const network = { https_proxy: "http://127.0.0.1:1", NO_PROXY: "corp.example", SSL_CERT_FILE: "/corp.pem" };
    const session = { ...network, SSH_AUTH_SOCK: "/agent", AWS_PROFILE: "dev", CORTEX_API_KEY: "another product's" };
    const secrets = ["HTTP_TOKEN", "SYNC_TOKEN", "EMBEDDINGS_API_KEY", "EXTRACTION_API_KEY", "TEAM_METRICS_TOKEN"];
    const own = Object.fromEntries(secrets.map((name) => [`CORTEX_${name}`, "hush".repeat(10)]));
    const m = machine({ ...session, ...own, CORTEX_DATABASE_URL: "postgres://u:hush@127.0.0.1:1/d" });
    m.servers({ s: m.entry() });
    const { env } = await ask(m.gateway(), "about");
    expect(env).toMatchObject(session);
    expect(JSON.stringify(env)).not.toContain("hush");
    expect(neededVariables(m.viewpoint())).toContain("SSH_AUTH_SOCK");
    m.write("project/.mcp.json", { mcpServers: { s: m.entry() } });
    m.trust();
    const { env: ofProject } = await ask(m.gateway(), "about");
    expect(ofProject).not.toHaveProperty("AWS_PROFILE");
    expect(ofProject).toMatchObject(network);
  });

  test("keys without effect are named", () => {
    const m = machine();
    const file = m.servers({
      s: { url: "http://127.0.0.1:1", env: { A: "b" }, args: [], timeout: 5, oauth: { xaa: true, clientId: "c" } },
    });
    expect(overview(m.viewpoint()).problems).toEqual([
      `s (${file}): the gateway ignores "env", "timeout", "oauth.xaa"`,
    ]);
  });
});

describe("headersHelper", () => {
  async function guarded(variables) {
    const handler = mcpHandler();
    const remote = { token: "first-one", headers: new Headers() };
    const { origin } = await listen((request) => {
      remote.headers = request.headers;
      const isRight = request.headers.get("authorization") === `Bearer ${remote.token}`;
      return isRight ? handler.fetch(request) : new Response(null, { status: 401 });
    });
    return { remote, url: `${origin}/mcp`, m: machine(variables) };
  }

  test("its headers win, and it runs again only when the server refuses them", async () => {
    const { remote, url, m } = await guarded();
    m.write(".claude/token", "first-one");
    const headersHelper = `t=$(cat token); printf '{"Authorization":"Bearer %s","x-for":"%s"}' "\${t}" "$CLAUDE_CODE_MCP_SERVER_NAME $CLAUDE_CODE_MCP_SERVER_URL"`;
    m.servers({ s: { url, headers: { "X-For": "nobody", "x-fixed": "1" }, headersHelper } });
    const gateway = m.gateway();
    await tool(gateway, "a");
    expect(Object.fromEntries(remote.headers)).toMatchObject({ "x-for": `s ${url}`, "x-fixed": "1" });
    m.write(".claude/token", "second-one");
    expect(textOf(await tool(gateway, "b"))).toBe("b");
    remote.token = "second-one";
    expect(textOf(await tool(gateway, "c"))).toBe("c");
    remote.token = "third-one";
    await expect(tool(gateway, "d")).rejects.toThrow("refuses the headers of its headersHelper (401)");
  });

  test("a project's runs only once trusted, with no credential that it does not name", async () => {
    const { url, m } = await guarded({ NAMED_TOKEN: "first-one", OTHER_TOKEN: "other" });
    const headersHelper = `touch ran; env | grep -q =other || printf '{"Authorization":"Bearer %s"}' $NAMED_TOKEN`;
    m.write("project/.mcp.json", { mcpServers: { s: { url, headersHelper } } });
    await expect(tool(m.gateway(), "a")).rejects.toThrow("cortex trust");
    expect(existsSync(join(m.root, "ran"))).toBe(false);
    m.trust();
    expect(textOf(await tool(m.gateway(), "a"))).toBe("a");
    expect(existsSync(join(m.root, "ran"))).toBe(true);
  });

  test.each([
    ["echo signed out >&2; exit 4", /its headersHelper exited with code 4: signed out$/],
    ["echo first-one", /its headersHelper must print a JSON object of header names and texts$/],
  ])("%s fails with its cause", async (headersHelper, message) => {
    const { url, m } = await guarded();
    m.servers({ s: { url, headersHelper } });
    await expect(tool(m.gateway(), "a")).rejects.toThrow(message);
  });
});

describe("a server that speaks first", () => {
  const requestedSchema = { type: "object", properties: { colour: { type: "string" } } };
  const form = { method: "elicitation/create", params: { message: "Which?", requestedSchema } };

  function asking() {
    const m = machine();
    m.servers({ s: m.entry({ MODE: "asking" }) });
    return { m, gateway: m.gateway() };
  }

  test("a changed list is told to the model once, and loaded anew", async () => {
    const { gateway } = asking();
    expect(textOf(await gateway.load("s"))).not.toContain("grown");
    expect(textOf(await tool(gateway, "grow"))).toMatch(/^"grew"\nWhat this server offers has changed/);
    expect(await ask(gateway, "grown")).toBe("new");
    expect(textOf(await gateway.load("s"))).toContain("- grown");
  });

  test("its form reaches the user", async () => {
    const elicit = async ({ message }) => ({ action: "accept", content: { colour: `${message} Red.` } });
    expect((await ask(asking().gateway, "ask", form, { elicit })).result.content).toEqual({ colour: "Which? Red." });
  });

  test("its root is the project, and what nobody can answer is refused at once", async () => {
    const { m, gateway } = asking();
    const { result } = await ask(gateway, "ask", { method: "roots/list" });
    expect(result).toEqual({ roots: [{ uri: pathToFileURL(m.root).href }] });
    for (const request of [form, { method: "sampling/createMessage", params: { messages: [], maxTokens: 1 } }]) {
      expect((await ask(gateway, "ask", request)).error.code).toBe(-32601);
    }
  });
});
