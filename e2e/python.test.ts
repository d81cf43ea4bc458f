// The Python package against what only this suite can start. Its own tests are in python/tests.
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import fc from "fast-check";
import { beforeAll, expect, test } from "vitest";
import { CortexStore } from "../src/client/frameworks/store.js";
import { scopeFromRemote } from "../src/scope/remote.js";
import { tempServer } from "../test/support/server.js";
import { ClaudeCode, createWorld, mcp } from "./harness/index.js";
import { clusterForFile, tempTeamServer } from "./postgres/support.js";

const inPackage = (path) => fileURLToPath(new URL(`../python/${path}`, import.meta.url));
const QUESTION = "Which port does the staging database listen on?";

const cluster = clusterForFile();
beforeAll(() => void execFileSync(inPackage("check"), ["install"]));

async function python(world, args, options) {
  const { code, stdout, stderr } = await world.exec(inPackage(".venv/bin/python"), args, options);
  expect(code, stderr).toBe(0);
  return stdout;
}

test("a fact saved from Claude Code reaches a LangGraph agent, in that repository only", async () => {
  const world = await createWorld();
  const claude = new ClaudeCode(world);
  await claude.setup();
  const shop = world.repo("shop", { "src/index.ts": "" });
  const fact = { title: "Staging database", content: "The staging database listens on port 6543." };
  await claude.run({ cwd: shop, prompt: "Save it.", script: [mcp("cortex", "cortex_save", fact), "Saved."] });

  const ask = (cwd) => python(world, [inPackage("examples/langgraph_agent.py"), QUESTION], { cwd });
  expect(await ask(`${shop}/src`)).toMatch(/<cortex-history>[^<]*port 6543[^<]*<\/cortex-history>/);
  expect((await ask(world.repo("blog"))).trim()).toBe(QUESTION);
});

test("on the team server, a token's scopes bound the client and the store", async () => {
  const [world, server] = [await createWorld(), await tempTeamServer(await cluster.createDatabase())];
  const { token } = await server.member({ role: "write", scopes: ["shop"] });
  const script = `
from cortex_context import Cortex, CortexError
from cortex_context.langgraph import CortexStore

client, store = Cortex("shop"), CortexStore("shop")
print(client.get(client.save("Backups", "Backups run at dawn.").id).content)
store.put(("users", "é😀"), "k", {"likes": "pizza"})
print([item.value for item in store.search(("users", "é😀"), query="pizza")])
try:
    client.in_scope("blog").search("backups")
except CortexError as error:
    print(error.code)`;
  const printed = await python(world, ["-c", script], { env: { CORTEX_URL: server.url, CORTEX_TOKEN: token } });
  expect(printed).toBe("Backups run at dawn.\n[{'likes': 'pizza'}]\nforbidden\n");
});

test("each language's store reads what the other's wrote", async () => {
  const [world, server] = [await createWorld(), await tempServer()];
  const store = new CortexStore({ scopeId: "shop", url: server.url, token: server.token });
  const value = { text: "Ünï 語\n", sizes: [1, 2.5], none: null };
  await store.put(["Users", "é"], "from js", value);
  const script = `
from cortex_context.langgraph import CortexStore

store = CortexStore("shop")
[item] = store.search(("Users",))
store.put(item.namespace, "from python", {"copy": item.value})`;
  await python(world, ["-c", script], { env: { CORTEX_URL: server.url, CORTEX_TOKEN: server.token } });
  expect((await store.get(["Users", "é"], "from python"))?.value).toEqual({ copy: value });
});

test("both languages give any remote the same scope", async () => {
  const start = fc.constantFrom("", "https://", "git@", "ssh://h:", "a:b@", "git+ssh://h.io/", "h.io:", "http://H/");
  const pieces = [
    ..."aZ:/\\@.?#[] %0\n\r\t\x1c\x85\ufeff\u2028éİΣ\u212a٣😀",
    "\ud800",
    ".git",
    "22",
    "%E4%BB",
    "%41",
    "://",
  ];
  const remote = fc.tuple(start, fc.string({ unit: fc.constantFrom(...pieces), maxLength: 8 }));
  const remotes = fc.sample(remote, 20_000).map((parts) => parts.join(""));
  const script = `
import json, sys
from cortex_context import scope_from_remote
print(json.dumps([scope_from_remote(url) for url in json.load(sys.stdin)]))`;
  const ids = JSON.parse(await python(await createWorld(), ["-c", script], { input: JSON.stringify(remotes) }));
  const results = remotes.map((url, index) => ({ url, js: scopeFromRemote(url), python: ids[index] }));
  expect(results.filter(({ js, python }) => js !== python).slice(0, 10)).toEqual([]);
});
