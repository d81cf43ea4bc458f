// The scenarios that every coding host plays, with its default settings. A host that cannot play one says why in
// CODING_HOSTS.
import { join } from "node:path";
import Database from "better-sqlite3";
import { describe, expect, test } from "vitest";
import { PACKAGE_ROOT } from "../src/config/package.js";
import { resolvePaths } from "../src/config/paths.js";
import { homeOf } from "../src/hosts/folders.js";
import { HOSTS } from "../src/hosts/registry.js";
import { CODING_HOSTS, createWorld, edit, mcp, read, shell, summariser, todos, write } from "./harness/index.js";

function storedIn(home) {
  const database = new Database(join(home, "cortex.db"), { readonly: true });
  const sources = database.prepare("SELECT source_id, author, content, action FROM sources ORDER BY position").all();
  const hosts = database.prepare("SELECT host FROM sessions").pluck().all();
  database.close();
  const said = sources.flatMap(({ author, content, action }) => (action ? [] : `${author}: ${content}`));
  return {
    ids: sources.map(({ source_id }) => source_id),
    said,
    hosts,
    actions: sources.flatMap(({ action }) => JSON.parse(action) ?? []),
  };
}

/** Imports the host's transcripts, from where `cortex init` looks for them, into an empty Cortex. */
async function imported(world, name) {
  const machine = { env: world.env, paths: resolvePaths(world.env) };
  const { transcripts, profiles } = HOSTS.find((host) => host.name === name);
  const [place] = transcripts.places({ ...machine, home: homeOf(profiles[0], machine) });
  const fresh = join(world.home, "fresh");
  const { stdout } = await world.cortex(["import", place, "--json"], { env: { CORTEX_HOME: fresh } });
  expect(JSON.parse(stdout).problems).toEqual([]);
  return storedIn(fresh);
}

const times = (text, part) => text.split(part).length - 1;

describe.each(CODING_HOSTS)("$label", ({ drive, skips = {}, fullAt = 990_000 }) => {
  function scenario(key, title, files, play) {
    test(title, async ({ skip }) => {
      skip(key in skips, skips[key]);
      const world = await createWorld();
      const host = drive(world);
      await host.setup();
      await play({ world, host, cwd: world.repo("shop", files) });
    });
  }

  scenario(
    "session",
    "a session gets the brief, rule files and tools, and is kept as an import would keep it",
    {
      "src/price.py": "def total():\n    return 1\n",
      ".cursor/rules/py.mdc": "---\nglobs: *.py\n---\nPrices are in cents.",
    },
    async ({ world, host, cwd }) => {
      await world.cortex(["save", "Package manager", "We use pnpm", "--type", "constraint"], { cwd });
      const server = join(PACKAGE_ROOT, "node_modules/@modelcontextprotocol/server-everything/dist/index.js");
      world.write(".claude/.mcp.json", JSON.stringify({ mcpServers: { demo: { command: "node", args: [server] } } }));
      const hook = { type: "command", command: `echo ran >> '${world.home}/hook.log'` };
      world.write(".claude/settings.json", JSON.stringify({ hooks: { Stop: [{ hooks: [hook] }] } }));

      const check = "grep -q 2 src/price.py || { echo 'KeyError: vat' >&2; exit 3; }";
      const turn = await host.run({
        cwd,
        prompt: "Fix the total",
        script: [
          shell(check),
          read("src/price.py"),
          edit("src/price.py", "    return 1", "    return 2"),
          shell(check),
          write("src/vat.py", "def rate():\n    return 19\n"),
          mcp("cortex", "skill", { name: "demo" }),
          mcp("cortex", "skill_mcp", { mcp_name: "demo", tool_name: "get-sum", arguments: { a: 20, b: 22 } }),
          "The total is fixed.",
        ],
      });
      expect(turn.requests[0].text).toContain("We use pnpm");
      expect(["We use pnpm", "Prices are in cents."].map((text) => times(turn.last.text, text))).toEqual([1, 1]);
      expect(turn.last.results.at(-1)).toContain("is 42");
      expect(turn.requests).toHaveLength(8);
      expect(world.read("hook.log")).toBe("ran\n");

      const doctor = await world.cortex(["doctor"], { cwd });
      expect(doctor.stdout).toMatch(new RegExp(`ok +${host.name} .*installed`));
      await world.cortex(["stop"]);
      const live = storedIn(world.cortexHome);
      expect(live).toMatchObject({
        hosts: [host.name],
        said: ["user: Fix the total", "assistant: The total is fixed."],
      });
      // Codex reads a file with a command.
      expect(live.actions.filter(({ command }) => !command?.startsWith("cat "))).toMatchObject([
        { command: check, exit: 3, failed: true, errors: ["KeyError: vat"] },
        { path: "src/price.py", op: "modify" },
        { command: check, exit: 0 },
        { path: "src/vat.py", op: "write", symbols: ["rate"] },
      ]);
      expect(await imported(world, host.name)).toEqual(live);
    },
  );

  scenario(
    "continuation",
    "a loop goes on at a stop, in words that are not kept as the user's",
    {},
    async ({ world, host, cwd }) => {
      const prompt = "$ralph-loop paint the fence";
      const turn = await host.run({ cwd, prompt, script: ["One coat.", "Two coats. <promise>DONE</promise>"] });
      expect(turn.requests).toHaveLength(2);
      expect(turn.last.text).toMatch(/Iteration 2 of[\s\S]*paint the fence/);
      const said = [`user: ${prompt}`, "assistant: One coat.", "assistant: Two coats. <promise>DONE</promise>"];
      expect(storedIn(world.cortexHome).said).toEqual(said);
      expect((await imported(world, host.name)).said).toEqual(said);
    },
  );

  scenario("handoff", "unfinished work is offered to the next session", {}, async ({ host, cwd }) => {
    // Without a todo list, the reply says what is left.
    const plan = "todos" in skips ? [] : [todos({ "port the schema": "completed", "port the webhooks": "pending" })];
    const script = [
      ...plan,
      write("invoice.ts", "export {};\n"),
      "The schema is ported. The webhooks still remain to be done.",
    ];
    await host.run({ cwd, prompt: "Move the invoice module to the ledger API", script });
    const { text } = (await host.run({ cwd, prompt: "continue where we left off" })).requests[0];
    expect(text).toMatch(new RegExp(`from ${host.name}\\s+Objective: Move the invoice module[^<]*invoice\\.ts`));
    expect(text.includes("Open todos: port the webhooks")).toBe(plan.length > 0);
  });

  scenario(
    "compaction",
    "the user's constraints and the brief survive a compaction",
    {},
    async ({ world, host, cwd }) => {
      await world.cortex(["save", "Deploys use the quince pipeline", "Decided in March.", "--type", "decision"], {
        cwd,
      });
      const summary = "<state_snapshot>A summary that forgot everything.</state_snapshot>";
      // A host may keep the newest part of the history as it is, and may summarise in the background.
      const filler = { text: "lorem ipsum ".repeat(9000), calls: [shell("true")] };
      const turn = await host.run({
        cwd,
        prompt: "Tidy the billing code. Never touch the ledger table.",
        script: [
          shell("true"),
          filler,
          { calls: [shell("true")], tokens: fullAt },
          shell("sleep 1"),
          shell("sleep 1"),
          "Tidy.",
        ],
        branches: [summariser([summary, summary])],
      });
      expect(turn.last.text).toContain(summary);
      expect(turn.last.text).toContain('- "Never touch the ledger table."');
      expect(turn.last.text).toContain("quince pipeline");
    },
  );
});

test("a fact told to any host is known in Claude Code and the reverse, and one approved rule blocks in all", async () => {
  const world = await createWorld({ homeName: `o'brien's "home" $x` });
  const [claude, ...others] = CODING_HOSTS.map(({ drive }) => drive(world));
  for (const host of [claude, ...others]) await host.setup();
  const cwd = world.repo("shop", { "generated/keep": "", "sub/keep": "" });
  await world.cortex(["propose", "rule", "--command", "touch", "--reason", "No empty files."], { cwd });
  await world.cortex(["propose", "rule", "--path", "generated/**", "--reason", "Edit the schema."], { cwd });
  for (const id of ["c1", "c2"]) await world.cortex(["review", "approve", id], { cwd });

  async function tell(host, prompt) {
    const script = [
      shell("cd sub && touch made"),
      write("generated/a.ts", "a\n"),
      shell("echo touch-$((1+1))"),
      "Noted.",
    ];
    const turn = await host.run({ cwd, prompt, script });
    const outcomes = [/rule c1.*No empty files/, /rule c2.*Edit the schema/, /touch-2/];
    expect(turn.last.results, host.name).toEqual(outcomes.map((text) => expect.stringMatching(text)));
    expect([world.read(`${cwd}/sub/made`), world.read(`${cwd}/generated/a.ts`)]).toEqual([undefined, undefined]);
    return turn.requests[0].text;
  }
  await tell(claude, "For the record, our staging database listens on port 6543.");
  const things = ["heron cache", "walnut queue", "copper gateway", "violet scheduler", "marble index", "tundra proxy"];
  for (const [at, host] of others.entries()) {
    const prompt = `Which port does the staging database listen on? Note that the ${things[at]} expires after ${71 + at} minutes.`;
    expect(await tell(host, prompt), host.name).toContain("listens on port 6543");
    const asked = await claude.run({ cwd, prompt: `When does the ${things[at]} expire?` });
    expect(asked.requests[0].text, host.name).toContain(`after ${71 + at} minutes`);
  }
}, 600_000);
