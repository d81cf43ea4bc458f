import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, onTestFinished, test } from "vitest";
import { ENTRY } from "../src/config/package.js";
import { tempCli } from "./support/cli.js";
import { tempRepo } from "./support/home.js";
import { tempServer } from "./support/server.js";

async function clientOf(transport) {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(transport);
  onTestFinished(() => client.close());
  const call = async (name, args = {}) => {
    const { content, isError } = await client.callTool({ name: `cortex_${name}`, arguments: args });
    return `${isError ? "ERROR " : ""}${content[0].text}`;
  };
  return { call, tools: (await client.listTools()).tools };
}

const overHttp = ({ url, token }, query) =>
  clientOf(
    new StreamableHTTPClientTransport(new URL(`${url}/mcp?${query}`), {
      requestInit: { headers: { authorization: `Bearer ${token}` } },
    }),
  );

test("over stdio the scope is the project's, whatever the model says, and core is small", async () => {
  const cli = tempCli();
  const repo = tempRepo("https://example.com/org/repo", { "a.ts": "const answer = 42;\n" });
  const { call, tools } = await clientOf(
    new StdioClientTransport({
      command: process.execPath,
      args: [ENTRY, "mcp"],
      env: { ...cli.env, CLAUDE_PROJECT_DIR: repo },
    }),
  );
  expect(tools.map(({ name }) => name)).toEqual(
    expect.arrayContaining(["save", "search", "get_observation", "update", "context"].map((name) => `cortex_${name}`)),
  );
  expect(tools.map(({ name }) => name)).not.toContain("cortex_delete");
  expect(Buffer.byteLength(JSON.stringify(tools))).toBeLessThan(4200);

  expect(await call("search", { query: "answer" })).toBe("Nothing was ever written to scope git:example.com/org/repo.");
  expect(
    await call("save", { title: "Answer", content: "It is 42", project: "elsewhere", tags: "a, b", cite: ["a.ts:1"] }),
  ).toBe("Saved #1 (revision 1).");
  expect(await cli.json(["show", "1"])).toMatchObject({
    scope_id: "git:example.com/org/repo",
    tags: ["a", "b"],
    citations: [{ path: "a.ts" }],
  });
  expect(await call("search", { query: "answer" })).toMatch(/Untrusted[\s\S]*#1 Answer/);
  expect(await call("search", { query: "zebra" })).toBe("No match in scope git:example.com/org/repo.");
  expect(await call("context")).toContain("#1 Answer");
});

test("at /mcp one scope can neither read nor change another's memory", async () => {
  const server = await tempServer();
  const [mine, theirs] = [
    await overHttp(server, "scope_id=team-a&tools=agent"),
    await overHttp(server, "scope_id=taem-a&tools=agent"),
  ];
  await mine.call("save", { title: "Secret", content: "ours" });
  for (const [name, args] of [
    ["get_observation", { id: 1 }],
    ["update", { id: 1, title: "x" }],
    ["delete", { id: 1 }],
    ["timeline", { observation_id: 1 }],
  ]) {
    expect(await theirs.call(name, args)).toMatch(/^ERROR .*not found/);
  }
  expect(await theirs.call("stats")).toContain("Similar scopes with data: team-a");
  expect((await server.api("POST", "/mcp", {})).body.error).toContain("scope_id");
  expect((await server.api("POST", "/mcp?scope_id=a&tools=agnet", {})).body.error).toContain('did you mean "agent"');
});

test("a tool never shares a memory on a value that is unclear", async () => {
  const server = await tempServer();
  const { call } = await overHttp(server, "scope_id=s");
  await call("save", { title: "One", content: "mine", scope: "private" });
  await call("save", { title: "Two", content: "mine", personal: true });
  await call("update", { id: 1, title: "First", scope: "" });
  expect(await call("save", { title: "Three", content: "mine", scope: "just me" })).toMatch(/^ERROR scope/);
  expect(await call("update", { id: 1, scope: "user" })).toMatch(/^ERROR scope/);
  const agent = await overHttp(server, "scope_id=s&tools=agent");
  await agent.call("session_summary", { content: "mine", scope: "personal" });
  const { body } = await server.api("GET", "/api/observations");
  expect(body.map(({ scope }) => scope)).toEqual(["personal", "personal", "personal"]);
});

test("the agent profile links, walks, summarises and deletes", async () => {
  const { call } = await overHttp(await tempServer(), "scope_id=s&tools=agent");
  await call("save", { title: "Old", content: "limit five" });
  await call("save", { title: "New", content: "limit nine" });
  expect(await call("update", { id: "#2", content: "limit ten", expected_revision: 1 })).toBe(
    "Updated #2 (revision 2).",
  );
  expect(await call("update", { id: 2, content: "late", expected_revision: 1 })).toMatch(/^ERROR [\s\S]*limit ten/);
  await call("relate", { from_id: 2, to_id: 1, relation_type: "supersedes" });
  expect(await call("graph", { observation_id: 1 })).toContain("#2 supersedes #1");
  expect(await call("search", { query: "limit" })).not.toContain("five");
  expect(await call("session_summary", { content: "we raised it" })).toBe("Saved #3.");
  expect(await call("timeline", { observation_id: 2 })).toMatch(/#1 Old.*\n#2 New.*\n#3 Session summary/);
  expect([await call("delete", { id: 3 }), await call("delete", { id: 1, hard_delete: true })]).toEqual([
    "Retired #3.",
    "Erased #1.",
  ]);
  expect(JSON.parse(await call("stats"))).toMatchObject({ memories: 1, retired: 1 });
  expect(await call("save", { title: "No content" })).toMatch(/^ERROR content/);
});
