import { execFileSync } from "node:child_process";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, onTestFinished, test } from "vitest";
import { ENTRY } from "../src/config/package.js";
import { appendSources } from "../src/memory/sources.js";
import { openCortex } from "../src/runtime/cortex.js";
import { tempCli } from "./support/cli.js";
import { tempRepo } from "./support/home.js";
import { tempServer } from "./support/server.js";

test("the tool hides, and the command undoes it, lists every copy and erases only when told to", async () => {
  const cli = tempCli();
  const options = { env: { CORTEX_SCOPE_ID: "shop" } };
  await cli.json(["save", "Acme login", "bob with hunter2x"], options);
  await cli.json(["save", "Smoke test", "Type hunter2x on staging"], options);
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

test("what an agent saves on a topic branch is labelled on main", async () => {
  const cli = tempCli();
  const cwd = tempRepo("https://example.com/org/api");
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=A", "-c", "user.email=a@example.com", ...args], {
      cwd,
      env: cli.env,
      stdio: "pipe",
    });
  git("checkout", "-B", "main");
  git("commit", "--allow-empty", "-m", "Start");
  git("checkout", "-b", "try");
  git("commit", "--allow-empty", "-m", "Try");
  const cortex = await openCortex(cli.env);
  await appendSources(cortex.ledger, "git:example.com/org/api", [
    { source_id: "p", author: "user", content: "Try GraphQL", branch: "try" },
  ]);
  await cortex.close();
  const client = new Client({ name: "test", version: "1" });
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [ENTRY, "mcp"], env: cli.env, cwd }),
  );
  onTestFinished(() => client.close());
  await client.callTool({ name: "cortex_save", arguments: { title: "Users", content: "The endpoint is deleted" } });
  git("checkout", "main");
  expect((await cli.run(["search", "endpoint"], { cwd })).stdout).toMatch(/#1 Users .*on branch try, not merged here/);
});
