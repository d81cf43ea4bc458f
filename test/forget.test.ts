import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, onTestFinished, test } from "vitest";
import { ENTRY } from "../src/config/package.js";
import { tempCli } from "./support/cli.js";
import { tempServer } from "./support/server.js";

test("the tool hides, and the command undoes it, lists every copy and erases only when told to", async () => {
  const cli = tempCli();
  const options = { env: { CORTEX_SCOPE_ID: "shop" } };
  await cli.json(["save", "Acme login", "bob with hunter2x"], options);
  await cli.json(["save", "Smoke test", "curl -u bob:hunter2x"], options);
  await cli.json(["save", "Acme invoices", "They are due in 30 days"], options);
  const client = new Client({ name: "test", version: "1" });
  const env = { ...cli.env, ...options.env };
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [ENTRY, "mcp"], env, cwd: cli.home }),
  );
  onTestFinished(() => client.close());
  const { content } = await client.callTool({ name: "cortex_forget", arguments: { query: "the Acme login" } });
  expect(content[0].text).toContain("hid memory #1, memory #2. Undo: cortex forget --undo 1.");

  const kept = async () => (await cli.json(["list"], options)).map(({ id }) => id);
  expect(await kept()).toEqual([3]);
  await cli.json(["forget", "--undo", "1"], options);
  expect((await cli.run(["forget", "hunter2x"], options)).stdout).toMatch(/#1 .*\n#2 .*\nNothing was erased/);
  expect(await kept()).toEqual([3, 2, 1]);
  expect(await cli.json(["forget", "-", "--yes"], { ...options, input: "hunter2x\n" })).toMatchObject({ erased: 2 });
  expect(await kept()).toEqual([3]);
});

test("the routes hide, bring back and erase within one scope", async () => {
  const { url, token } = await tempServer();
  async function post(path, body, scope_id = "shop") {
    const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
    return (
      await fetch(`${url}/api/${path}`, { method: "POST", headers, body: JSON.stringify({ scope_id, ...body }) })
    ).json();
  }
  const found = async (scope) => (await post("recall", { query: "Acme" }, scope)).hits.length;
  for (const scope of ["shop", "other"])
    await post("sources", { sources: [{ source_id: "a", content: "The Acme login is bob" }] }, scope);
  expect(await post("forget", { text: "the" })).toMatchObject({ code: "validation" });
  expect(await post("forget", { text: "Acme login" })).toMatchObject({ items: [{ handle: "s1" }] });
  expect([await found("shop"), await found("other")]).toEqual([0, 1]);
  await post("forget/undo", {});
  expect(await found("shop")).toBe(1);
  await post("forget/erase", { text: "Acme login", handles: ["s1", "s2"] });
  expect([await found("shop"), await found("other")]).toEqual([0, 1]);
});
