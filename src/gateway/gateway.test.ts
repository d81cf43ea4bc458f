// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are the variables of users' files
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { ended, eventually, isRunning, machine, textOf } from "../../test/gateway/machine.js";
import { listen, mcpHandler } from "../../test/gateway/remote.js";
import { claim, release } from "./holders.js";
import { overview } from "./overview.js";

const tool = (gateway, tool_name, args, call) => gateway.call({ mcp_name: "s", tool_name, arguments: args }, call);
const ask = async (...request) => JSON.parse(textOf(await tool(...request)));
/** Long enough for a sweep that should not end anything to have run. */
const sweeps = () => sleep(500);

function withServer(variables, declared) {
  const m = machine(variables);
  m.skill("k", { s: m.entry(declared) });
  return { m, gateway: m.gateway() };
}

describe("loading and calling", () => {
  test("nothing starts before the load, and simultaneous first uses share one start", async () => {
    const { m, gateway } = withServer();
    expect(gateway.index()).toContain("k: About k");
    expect(textOf(await gateway.load())).toContain("- k: About k");
    expect(m.starts()).toEqual([]);
    const [loaded] = await Promise.all([gateway.load("k"), gateway.load("k"), tool(gateway, "echo")]);
    expect(textOf(loaded)).toMatch(/Use k\.[\s\S]*mcp_name "s"[\s\S]*- echo\n {2}arguments: {"type":"object"}/);
    expect(overview(m.viewpoint()).servers.at(-1)).toMatchObject({ tier: 3, state: "running", pids: m.starts() });
    expect(m.starts()).toHaveLength(1);
  });

  test("tools, resources, prompts, images, structured content and progress come through", async () => {
    const { gateway } = withServer();
    expect(await ask(gateway, "echo", '{"a": 1}')).toEqual({ a: 1 });
    expect(await tool(gateway, "picture")).toEqual({
      content: [{ type: "image", mimeType: "image/png", data: "AAAA" }],
      structuredContent: { n: 1 },
    });
    expect(textOf(await gateway.call({ mcp_name: "s", resource_name: "x://y" }))).toBe("text of x://y");
    expect(textOf(await gateway.call({ mcp_name: "s", prompt_name: "hi", arguments: { who: 7 } }))).toBe("user: hi 7");
    const seen = [];
    await tool(gateway, "count", {}, { onProgress: ({ progress }) => seen.push(progress) });
    expect(seen).toEqual([1, 2]);
  });

  test("a long list of tools comes without schemas, which are given one at a time", async () => {
    const { gateway } = withServer({}, { MODE: "wordy" });
    const list = textOf(await gateway.load("k"));
    expect(list).toContain("- picture: word");
    expect(list).not.toContain("arguments:");
    expect(textOf(await gateway.load("k", "picture"))).toMatch(
      /^## MCP server s[\s\S]*picture: (word ){1000}\n {2}arguments:/,
    );
  });

  test("a bad request says what is wrong and starts nothing", async () => {
    const { m, gateway } = withServer();
    await expect(gateway.call({ mcp_name: "s" })).rejects.toThrow("exactly one");
    await expect(tool(gateway, "echo", "[1")).rejects.toThrow("JSON object");
    await expect(gateway.call({ mcp_name: "ss", tool_name: "x" })).rejects.toThrow(/did you mean "s"[\s\S]*websearch/);
    await expect(gateway.load("kk")).rejects.toThrow('did you mean "k"');
    expect(m.starts()).toEqual([]);
  });

  test("a child gets a minimal environment and what it declared, from the caller", async () => {
    const { m, gateway } = withServer(
      { API_KEY: "k", OTHER: "o" },
      { API_KEY: "${API_KEY}", DIR: "${CLAUDE_SKILL_DIR}" },
    );
    const { env, cwd } = await ask(gateway, "about");
    expect(
      Object.keys(env)
        .filter((name) => !name.startsWith("__CF"))
        .sort(),
    ).toEqual(["API_KEY", "DIR", "HOME", "JOURNAL", "PATH"]);
    expect([env.API_KEY, env.DIR, env.HOME, cwd]).toEqual(["k", join(m.home, ".claude/skills/k"), m.home, m.root]);
  });

  test("two skills may name their servers alike, and an edit counts at the next load", async () => {
    const { m, gateway } = withServer({}, { WHO: "k" });
    m.skill("j", { s: m.entry({ WHO: "j" }) });
    await expect(tool(gateway, "about")).rejects.toThrow("j/s, k/s");
    await gateway.load("j");
    const first = await ask(gateway, "about");
    expect(first.env.WHO).toBe("j");
    expect(textOf(await gateway.call({ mcp_name: "k/s", tool_name: "about" }))).toContain('"WHO":"k"');
    m.skill("j", { s: m.entry({ WHO: "edited" }) });
    await gateway.load("j");
    expect((await ask(gateway, "about")).env.WHO).toBe("edited");
    await ended(first.pid);
  });
});

describe("failures", () => {
  test("a crash gives the end of stderr, is not repeated, and the next call restarts the server", async () => {
    const { m, gateway } = withServer();
    await expect(tool(gateway, "absent")).rejects.toThrow("no such thing: absent");
    const error = await tool(gateway, "crash").catch((thrown) => thrown);
    expect(error.message).toMatch(/exited with code 3[\s\S]*out of cheese$/);
    expect(error.message.length).toBeLessThan(2200);
    expect(await ask(gateway, "echo", { a: 1 })).toEqual({ a: 1 });
    expect(m.journal().filter((line) => line === "tools/call crash")).toHaveLength(1);
    expect(m.starts()).toHaveLength(2);
  });

  test("servers that cannot start are reported beside the instructions, without their secrets", async () => {
    const m = machine({ KEY: "swordfish" });
    m.skill("k", { a: m.entry({ MODE: "fail", SERVICE: "${KEY}" }), b: { command: "no-such-program" }, c: m.entry() });
    expect(textOf(await m.gateway().load("k"))).toMatch(
      /Use k\.[\s\S]*code 2[\s\S]*no database, key \*\*\*[\s\S]*cannot run "no-such-program"[\s\S]*- echo/,
    );
  });

  test("a server that never answers is given up and ended", async () => {
    const { m, gateway } = withServer({ CORTEX_GATEWAY_START_TIMEOUT_SECONDS: "0.3" }, { MODE: "silent" });
    await expect(tool(gateway, "echo")).rejects.toThrow("did not start within 0.3 s");
    expect(m.starts().filter(isRunning)).toEqual([]);
  });

  test("a cancellation and a time-out reach the server, which goes on", async () => {
    const { m, gateway } = withServer({ CORTEX_GATEWAY_CALL_TIMEOUT_SECONDS: "1" });
    const controller = new AbortController();
    const cancelled = expect(tool(gateway, "wait", { file: "never" }, controller)).rejects.toThrow();
    await eventually(() => expect(m.journal()).toContain("tools/call wait"));
    controller.abort();
    await cancelled;
    await expect(tool(gateway, "wait", { file: "never" })).rejects.toThrow(/timed out/);
    await eventually(() => expect(m.journal().filter((line) => line === "notifications/cancelled")).toHaveLength(2));
    expect(m.starts().filter(isRunning)).toHaveLength(1);
  });
});

describe("leases", () => {
  const [main, first, second] = [{ id: "c" }, { id: "c", subagent: "1" }, { id: "c", subagent: "2" }];

  test("a server ends, with its whole group, when the last agent that used it does", async () => {
    const { m, gateway } = withServer();
    claim(m.paths, first, "k");
    await gateway.load("k");
    claim(m.paths, second, "s");
    const grandchild = await ask(gateway, "fork");
    release(m.paths, first);
    release(m.paths, { id: "another conversation" });
    await sweeps();
    expect(m.starts().filter(isRunning)).toHaveLength(1);
    release(m.paths, second);
    await ended(grandchild.pid);
    await ended(m.starts()[0]);
    await eventually(() => expect(overview(m.viewpoint()).servers.at(-1).state).toBe("idle"));
  });

  test("neither the end of the session nor idleness ends a server during a call", async () => {
    const { m, gateway } = withServer({ CORTEX_GATEWAY_IDLE_SECONDS: "0.01" });
    claim(m.paths, first, "s");
    const answer = ask(gateway, "wait", { file: join(m.home, "go") });
    await eventually(() => expect(m.journal()).toContain("tools/call wait"));
    release(m.paths, main);
    await sweeps();
    m.write("go", "");
    expect(await answer).toBe("done");
    await ended(m.starts()[0]);
  });

  test("without hooks a server ends when idle, and starts again when called", async () => {
    const { gateway } = withServer({ CORTEX_GATEWAY_IDLE_SECONDS: "0.05" });
    const { pid } = await ask(gateway, "about");
    await ended(pid);
    expect((await ask(gateway, "about")).pid).not.toBe(pid);
  });

  test("closing ends a server that is still starting", async () => {
    const { m, gateway } = withServer({}, { MODE: "silent" });
    const refused = expect(tool(gateway, "echo")).rejects.toThrow();
    await eventually(() => expect(m.starts()).toHaveLength(1));
    await gateway.close();
    await refused;
    expect(m.starts().filter(isRunning)).toEqual([]);
  });
});

describe("protocols", () => {
  test("a built-in connects at its first use, with its key, to a server that is only stateless", async () => {
    const keys = [];
    const handler = mcpHandler({ legacy: "reject" });
    const { origin } = await listen((request) => {
      keys.push(request.headers.get("authorization"));
      return handler.fetch(request);
    });
    const gateway = machine({ CORTEX_GATEWAY_CONTEXT7_URL: origin, CONTEXT7_API_KEY: "k" }).gateway();
    gateway.index();
    expect(keys).toEqual([]);
    expect(textOf(await gateway.load("context7"))).toContain("- hello");
    expect(textOf(await gateway.call({ mcp_name: "context7", tool_name: "hello" }))).toBe("hello");
    expect(new Set(keys)).toEqual(new Set(["Bearer k"]));
  });

  test("a stdio server may be only stateless", async () => {
    const m = machine();
    const code = `import { Server } from "@modelcontextprotocol/server";
      import { serveStdio } from "@modelcontextprotocol/server/stdio";
      serveStdio(() => {
        const server = new Server({ name: "new", version: "1" }, { capabilities: { tools: {} } });
        server.setRequestHandler("tools/call", () => ({ content: [{ type: "text", text: "1" }] }));
        return server;
      }, { legacy: "reject" });`;
    const cwd = dirname(import.meta.filename);
    m.servers({ s: { command: process.execPath, args: ["--input-type=module", "-e", code], cwd } });
    expect(await ask(m.gateway(), "any")).toBe(1);
  });

  test("the SSE transport carries the headers, and reconnects after its stream is lost", async () => {
    let stream: ReadableStreamDefaultController;
    const emit = (text) => stream.enqueue(new TextEncoder().encode(`${text}\n\n`));
    const { origin } = await listen(async (request) => {
      if (request.headers.get("x-key") !== "k") return new Response(null, { status: 401 });
      if (request.method === "GET") {
        const start = (controller) => {
          stream = controller;
          emit("event: endpoint\ndata: /messages");
        };
        return new Response(new ReadableStream({ start }), { headers: { "content-type": "text/event-stream" } });
      }
      const { id, method, params } = await request.json();
      const hello = { protocolVersion: "2024-11-05", capabilities: {}, serverInfo: { name: "old", version: "1" } };
      const result = method === "initialize" ? hello : { content: [{ type: "text", text: "1" }] };
      if (params?.name === "drop") stream.close();
      else if (id !== undefined) emit(`data: ${JSON.stringify({ jsonrpc: "2.0", id, result })}`);
      return new Response(null, { status: 202 });
    });
    const m = machine({ KEY: "k" });
    m.servers({ s: { type: "sse", url: origin, headers: { "x-key": "${KEY}" } }, bare: { url: `${origin}/sse` } });
    const gateway = m.gateway();
    expect(await ask(gateway, "a")).toBe(1);
    await expect(tool(gateway, "drop")).rejects.toThrow(/closed/i);
    expect(await ask(gateway, "b")).toBe(1);
    await expect(gateway.load("bare")).rejects.toThrow("cortex mcp oauth login bare");
  });

  test("an older HTTP server: a forgotten session is reopened, but a call that broke off is not repeated", async () => {
    const calls = [];
    let session = "one";
    const { origin } = await listen(async (request) => {
      if (request.method !== "POST") return new Response(null, { status: 405 });
      const { id, method, params } = await request.json();
      const reply = (result) =>
        Response.json({ jsonrpc: "2.0", id, result }, { headers: { "mcp-session-id": session } });
      if (method === "server/discover") return new Response("what?", { status: 500 });
      if (method === "initialize") {
        return reply({
          protocolVersion: "2025-03-26",
          capabilities: { tools: {} },
          serverInfo: { name: "old", version: "1" },
        });
      }
      if (request.headers.get("mcp-session-id") !== session) return new Response(null, { status: 404 });
      if (id === undefined) return new Response(null, { status: 202 });
      calls.push(params.name);
      if (params.name === "drop")
        return new Response(": bye\n\n", { headers: { "content-type": "text/event-stream" } });
      return reply({ content: [{ type: "text", text: `"${session}"` }] });
    });
    const m = machine();
    m.servers({ s: { type: "http", url: origin } });
    const gateway = m.gateway();
    expect(await ask(gateway, "a")).toBe("one");
    session = "two";
    expect(await ask(gateway, "b")).toBe("two");
    await expect(tool(gateway, "drop")).rejects.toThrow("ended before the answer");
    expect(calls).toEqual(["a", "b", "drop"]);
  });
});
