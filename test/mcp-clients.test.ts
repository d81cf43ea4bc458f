import { pathToFileURL } from "node:url";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, onTestFinished, test } from "vitest";
import { tempCli } from "./support/cli.js";
import { tempRepo } from "./support/home.js";

/** Connects with the entry that `cortex setup mcp` prints. `roots` may change later. */
async function editor(cli, cwd, roots, options = {}) {
  const { command, args, env } = (await cli.json(["setup", "mcp"])).mcpServers.cortex;
  const client = new Client({ name: "editor", version: "1" }, { capabilities: roots ? { roots: {} } : {}, ...options });
  if (roots)
    client.setRequestHandler("roots/list", () => ({ roots: roots.map((path) => ({ uri: pathToFileURL(path).href })) }));
  await client.connect(new StdioClientTransport({ command, args, cwd, env: { HOME: cli.env.HOME, ...env } }));
  onTestFinished(() => client.close());
  return async (name, input) => (await client.callTool({ name, arguments: input })).content[0].text;
}
const NOTE = { title: "Answer", content: "It is 42" };

test.each([
  ["with a handshake", {}],
  ["stateless", { versionNegotiation: { mode: { pin: "2026-07-28" } } }],
])("a client %s is refused until its roots name a project, which then holds", async (_name, options) => {
  const cli = tempCli();
  const roots = [cli.env.HOME];
  const call = await editor(cli, cli.env.HOME, roots, options);
  expect(await call("cortex_save", NOTE)).toContain("cannot tell which project");
  expect(await call("skill", {})).not.toContain("cannot tell which project");

  roots.push("/gone", tempRepo("https://example.com/org/shop", { "a b.ts": "42\n" }));
  expect(await call("cortex_save", { ...NOTE, cite: ["a b.ts:1"] })).toContain("Saved #1");
  roots.unshift(tempRepo("https://example.com/org/blog"));
  expect(await call("cortex_search", { query: "answer" })).toContain("It is 42");
  expect(await cli.json(["show", "1"])).toMatchObject({ scope_id: "git:example.com/org/shop" });
});

test("without roots the folder decides, and among roots it wins", async () => {
  const cli = tempCli();
  const [shop, blog] = ["shop", "blog"].map((name) => tempRepo(`https://example.com/org/${name}`));
  const search = async (cwd, roots) => (await editor(cli, cwd, roots))("cortex_search", { query: "answer" });
  expect(await search("/")).toContain("cannot tell which project");
  expect(await search(shop)).toContain("org/shop");
  expect(await search(shop, [blog, shop])).toContain("org/shop");
});
