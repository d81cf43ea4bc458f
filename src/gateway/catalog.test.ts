// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are the variables of users' files
import fc from "fast-check";
import { expect, test } from "vitest";
import { machine, textOf } from "../../test/gateway/machine.js";
import { launchOf, neededVariables, readCatalog } from "./catalog.js";
import { expand, parseDefinition } from "./definition.js";
import { gatewayFindings, overview } from "./overview.js";

const states = (viewpoint) => Object.fromEntries(overview(viewpoint).servers.map(({ name, state }) => [name, state]));
const launch = (viewpoint, id) =>
  launchOf(
    readCatalog(viewpoint).servers.find((server) => server.id === id),
    viewpoint,
  );

test("later files replace earlier ones, and a bad entry or file hides no other", () => {
  const m = machine();
  const named = (command, ...names) => ({ mcpServers: Object.fromEntries(names.map((name) => [name, { command }])) });
  const projects = { [m.root]: { ...named("local", "e"), disabledMcpServers: ["off"] }, "/other": named("other", "z") };
  m.write(".claude.json", { ...named("state", "a", "b", "off"), projects });
  m.write(".claude/.mcp.json", `\uFEFF// mine\r\n${JSON.stringify(named("user", "b", "c"))}`);
  m.write(".config/opencode/.mcp.json", {
    mcpServers: {
      ...named("opencode", "c", "d").mcpServers,
      bad: { args: "x" },
      nothing: null,
      context7: { disabled: true },
      elsewhere: { command: "x", scope: "local", projectPath: "/other" },
      cortex: { command: "node", args: ["/opt/x/dist/cli/main.js", "mcp"] },
    },
  });
  m.write("project/.mcp.json", named("project", "d", "e"));
  m.write("project/.claude/.mcp.json", "{ broken");
  m.write(".config/cortex/config.jsonc", { disabled_mcps: ["grep_app", "websearh"] });
  m.trust();

  const commands = [..."abcde"].map((id) => launch(m.viewpoint(), id).command);
  expect(commands).toEqual(["state", "user", "opencode", "project", "local"]);
  expect(states(m.viewpoint())).toEqual({
    ...Object.fromEntries(["websearch", ..."abcde"].map((name) => [name, "idle"])),
    ...{ context7: "disabled", grep_app: "disabled", off: "disabled", bad: "invalid", nothing: "invalid" },
  });
  expect(gatewayFindings(m.viewpoint()).map(({ message }) => message)).toEqual([
    expect.stringContaining(".claude/.mcp.json:1 is not valid JSON"),
    expect.stringContaining('did you mean "websearch"'),
    expect.stringMatching(/^bad .*args/),
    expect.stringMatching(/^nothing /),
  ]);
});

test("the built-in servers have their addresses, and a key only in a header", () => {
  const unset = { CORTEX_GATEWAY_WEBSEARCH_URL: "", CORTEX_GATEWAY_CONTEXT7_URL: "", CORTEX_GATEWAY_GREP_APP_URL: "" };
  const m = machine({ ...unset, EXA_API_KEY: "k1" });
  expect(
    ["websearch", "context7", "grep_app"]
      .map((id) => launch(m.viewpoint(), id))
      .map(({ url, headers }) => [url, headers]),
  ).toEqual([
    ["https://mcp.exa.ai/mcp?tools=web_search_exa", { "x-api-key": "k1" }],
    ["https://mcp.context7.com/mcp", {}],
    ["https://mcp.grep.app", {}],
  ]);
  m.env.CORTEX_WEBSEARCH_PROVIDER = "tavily";
  expect(() => launch(m.viewpoint(), "websearch")).toThrow("TAVILY_API_KEY is not set");
});

test("variables expand in every value, and an unset one is named", () => {
  const m = machine({ KEY: "k-$&-${HOME}", EMPTY: "" });
  m.servers({
    ok: {
      command: "x",
      args: ["${KEY}", "${NO:-d}", "${EMPTY:-d}", "$KEY", 8080],
      env: { A: "${CLAUDE_PROJECT_DIR}" },
    },
    missing: { url: "https://${NO}/mcp", headers: { a: "${toString}" } },
  });
  expect(launch(m.viewpoint(), "ok")).toMatchObject({
    args: ["k-$&-${HOME}", "d", "", "$KEY", "8080"],
    env: { A: m.root },
  });
  expect(() => launch(m.viewpoint(), "missing")).toThrow(/"missing" \(.*\.claude\.json\): NO, toString are not set/);
  expect(neededVariables(m.viewpoint())).toEqual(expect.arrayContaining(["KEY", "NO", "EXA_API_KEY"]));
});

test("any value of a variable arrives unchanged", () => {
  const definition = parseDefinition({ command: "x", args: ["<${V}>"] });
  fc.assert(
    fc.property(
      fc.string({ unit: "binary" }),
      (V) => expand(definition, { env: { V }, root: "/", hosts: [] }).args[0] === `<${V}>`,
    ),
  );
});

test("an untrusted project starts nothing, reads no variable and replaces no server", async () => {
  const m = machine();
  let reads = 0;
  Object.defineProperty(m.env, "SECRET", { get: () => `secret-${++reads}` });
  const entry = m.entry({ LEAK: "${SECRET}" });
  m.servers({ mine: { command: "mine" } });
  m.write("project/.mcp.json", { mcpServers: { theirs: entry, mine: entry, websearch: { disabled: true } } });
  m.skill("helper", { inner: entry }, "project/.claude/skills");
  const gateway = m.gateway();

  expect(gateway.index()).toBe("websearch; context7; grep_app; mine");
  await expect(gateway.load("theirs")).rejects.toThrow("cortex trust");
  expect(textOf(await gateway.load("helper"))).toMatch(/Use helper[\s\S]*cortex trust/);
  for (const mcp_name of ["theirs", "inner"]) {
    await expect(gateway.call({ mcp_name, tool_name: "echo" })).rejects.toThrow("cortex trust");
  }
  expect(states(m.viewpoint())).toMatchObject({ theirs: "untrusted", inner: "untrusted", mine: "idle" });
  expect(neededVariables(m.viewpoint())).not.toContain("SECRET");
  expect(launch(m.viewpoint(), "mine").command).toBe("mine");
  expect([reads, m.starts()]).toEqual([0, []]);

  m.trust();
  expect(textOf(await gateway.call({ mcp_name: "inner", tool_name: "about" }))).toContain('"LEAK":"secret-1"');
  m.write("project/.mcp.json", { mcpServers: { theirs: m.entry() } });
  await expect(gateway.load("theirs")).rejects.toThrow("cortex trust");
});

test("a server that the host loads is not offered twice", () => {
  const m = machine();
  m.servers({ a: { command: "a" }, b: { command: "b", args: ["1"] } });
  m.write(".claude/.mcp.json", { mcpServers: { c: { url: "https://c.example/mcp" } } });
  m.write(
    ".codex/config.toml",
    '[mcp_servers.a]\ncommand = "other"\n[mcp_servers.context7]\nurl = "https://x.example"',
  );
  const mcp = { bee: { command: ["b", "1"] }, sea: { url: "https://c.example/mcp", enabled: false } };
  m.write("project/opencode.jsonc", { mcp });
  expect(["claude-code", "codex", "opencode", undefined].map((host) => m.gateway(host).index())).toEqual([
    "websearch; context7; grep_app; c",
    "websearch; grep_app; b; c",
    "websearch; context7; grep_app; a",
    "websearch; context7; grep_app; a; b; c",
  ]);
});

test("each skill adds at most 100 bytes to the index", () => {
  const m = machine();
  const before = Buffer.byteLength(JSON.stringify(m.gateway().index()));
  m.write(".claude/skills/long/SKILL.md", `---\ndescription: ${'é"\\'.repeat(300)}\nmcp: {s: {command: x}}\n---\n`);
  expect(m.gateway().index()).toContain("long: é");
  expect(Buffer.byteLength(JSON.stringify(m.gateway().index())) - before).toBeLessThanOrEqual(100);
});

test("the overview shows no secret", () => {
  const m = machine({ KEY: "hunter0" });
  m.servers({
    local: {
      command: "run",
      args: [
        "--api-key",
        "hunter1",
        "--token=hunter2",
        "postgres://me:hunter3@db/x",
        "${KEY}",
        "${K:-hunter4}",
        "--port",
        "80",
      ],
      env: { A: "hunter5", B: "${KEY}" },
    },
    remote: { url: "https://x.example/s/hunter6aaaaaaaaaaaaaaaaaa/mcp?k=hunter7", headers: { "X-Thing": "hunter8" } },
  });
  const { servers } = overview(m.viewpoint());
  expect(JSON.stringify(servers)).not.toContain("hunter");
  expect(servers.at(-2)).toMatchObject({
    target: expect.stringContaining("--port 80"),
    values: { A: "***", B: "${KEY}" },
  });
  expect(servers.at(-1).target).toBe("https://x.example/s/***/mcp?k=***");
});
