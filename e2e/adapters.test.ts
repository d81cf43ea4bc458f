// The examples, run as a user would run them: against the built package, which starts its own runtime.
import { once } from "node:events";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { ClaudeCode, createWorld, mcp } from "./harness/index.js";

const pathOf = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));
const example = (name) => [
  "--import",
  pathOf("node_modules/tsx/dist/loader.mjs"),
  pathOf(`examples/javascript/${name}.ts`),
];

async function run(world, name, cwd) {
  const exit = await world.exec(process.execPath, example(name), { cwd });
  expect(exit).toMatchObject({ code: 0, stderr: "" });
  return exit.stdout;
}

test("a fact saved from Claude Code reaches a LangGraph agent in the same repository, and in no other", async () => {
  const world = await createWorld();
  const claude = new ClaudeCode(world);
  await claude.setup();
  const shop = world.repo("shop", { "src/index.ts": "" });
  const fact = { title: "Staging", content: "The staging database listens on port 6543." };
  await claude.run({ cwd: shop, prompt: "Note that down.", script: [mcp("cortex", "cortex_save", fact), "Noted."] });

  expect(await run(world, "langgraph", `${shop}/src`)).toMatch(/<cortex-history>[^<]*port 6543/);
  expect(await run(world, "langgraph", world.repo("blog"))).toBe("Which port does the staging database use?\n");
});

test("the client's and LangChain's examples run", async () => {
  const world = await createWorld();
  expect(await run(world, "client", world.repo("shop"))).toContain("Staging listens on port 6543.");
  expect(await run(world, "langchain", world.home)).toContain("user: On trains I want a window seat.");
});

test("the multi-tenant service keeps its tenants apart, and serves nobody without a key", async () => {
  const world = await createWorld();
  const env = { PORT: "0", API_KEYS: JSON.stringify({ "key-a": "acme", "key-b": "bolt" }) };
  const service = world.spawn(process.execPath, example("multi-tenant"), { cwd: world.repo("server"), env });
  const [url] = await once(createInterface(service.stdout), "line");
  const chat = (key, body) =>
    fetch(`${url}?scope_id=tenant:acme`, { method: "POST", headers: { "x-api-key": key }, body });

  await Promise.all([chat("key-a", "Our launch city is Lisbon."), chat("key-b", "Our launch city is Osaka.")]);
  const replies = await Promise.all(["key-a", "key-b"].map((key) => chat(key, "Which is our launch city?")));
  const cities = await Promise.all(
    replies.map(async (reply) => [...new Set((await reply.text()).match(/Lisbon|Osaka/g))]),
  );
  expect(cities).toEqual([["Lisbon"], ["Osaka"]]);

  expect((await chat("acme", "Which is our launch city?")).status).toBe(401);
  expect((await world.cortex(["scope", "list", "--json"])).stdout.match(/(?<="scope_id": ?")[^"]+/g).sort()).toEqual([
    "tenant:acme",
    "tenant:bolt",
  ]);
});
