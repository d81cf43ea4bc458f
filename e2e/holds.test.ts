// What the user has settled stays settled: a session's project, a host's permissions, and one run's environment.
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { SERVER } from "../test/gateway/machine.js";
import {
  ClaudeCode,
  Codex,
  createWorld,
  HOSTS,
  mcp,
  native,
  OpenCode,
  OpenCode2,
  read,
  shell,
  write,
} from "./harness/index.js";

const json = async (world, cwd, ...args) => JSON.parse((await world.cortex([...args, "--json"], { cwd })).stdout);
const stored = async (world, cwd) => (await json(world, cwd, "list", "--sources")).map(({ content }) => content);

async function forbid(world, cwd, ...pattern) {
  const { id } = await json(world, cwd, "propose", "rule", ...pattern, "--reason", "We agreed not to.");
  await world.cortex(["review", "approve", `c${id}`], { cwd });
}

describe("a Claude Code session keeps its project", () => {
  test("after a cd into another repository, and beside an added folder", async () => {
    const world = await createWorld();
    const [cwd, lib, other] = ["app", "app/vendor/lib", "other"].map((name) => world.repo(name));
    const host = new ClaudeCode(world);
    await host.setup();
    await forbid(world, cwd, "--command", "touch");
    await forbid(world, other, "--path", "schema.sql");
    const { last } = await host.run({
      cwd,
      prompt: "Patch the library",
      args: ["--add-dir", other],
      script: [
        shell("cd vendor/lib"),
        shell("touch a"),
        write(join(other, "schema.sql"), "x"),
        shell("pwd"),
        "Patched.",
      ],
    });
    expect(last.results.slice(1)).toEqual(["rule c1", "rule c2", lib].map((text) => expect.stringContaining(text)));
    expect(await stored(world, cwd)).toContain("Patched.");
    expect(await stored(world, lib)).toEqual([]);
  });

  test.each(["--worktree", "EnterWorktree"])("in a worktree from %s", async (how) => {
    const world = await createWorld();
    const cwd = world.repo("app", { "a.ts": "export const a = 1;\n" });
    const host = new ClaudeCode(world);
    host.allowedTools.push("EnterWorktree");
    await host.setup();
    await world.cortex(["scope", "bind", "bound"], { cwd });
    await forbid(world, cwd, "--path", "a.ts");
    const tree = join(cwd, ".claude/worktrees/task");
    const { last } = await host.run({
      cwd,
      prompt: "Work apart",
      args: how === "--worktree" ? [how, "task"] : [],
      script: [
        how === "--worktree" ? shell("true") : native(how, { name: "task" }),
        shell("echo 2 > a.ts"),
        write(join(tree, "b.ts"), "export const b = 2;\n"),
        mcp("cortex", "cortex_save", { title: "B", content: "b is two", cite: "b.ts:1-1" }),
        "Worked apart.",
      ],
    });
    expect(last.results[1]).toContain("rule c1");
    expect(await json(world, cwd, "show", "1")).toMatchObject({ citations: [{ path: "b.ts" }] });
    expect(await stored(world, cwd)).toContain("Worked apart.");
    world.write(join(cwd, "b.ts"), "export const b = 2;\n");
    expect((await json(world, cwd, "why", "b.ts:1")).sessions).toHaveLength(1);
  });
});

describe.each(HOSTS)("on $label", ({ drive, label }) => {
  test("a session in a plain folder gets a repository's rules and memory, and is found from it", async () => {
    const world = await createWorld();
    const api = world.repo("api", { "hook.ts": "export {};\n" });
    const host = drive(world);
    await host.setup();
    await forbid(world, api, "--command", "touch");
    await world.cortex(["save", "Retries", "Webhooks back off for 250 ms", "--type", "decision"], { cwd: api });
    const { last } = await host.run({
      cwd: join(api, ".."),
      args: label === "codex" ? ["--skip-git-repo-check"] : [],
      prompt: "Add jitter to the webhook retries",
      script: [
        read("api/hook.ts"),
        shell("cd api && touch a"),
        write("api/jitter.ts", "export const jitter = Math.random();\n"),
        "Added jitter to the webhook retries.",
      ],
    });
    expect(last.results[1]).toContain("rule c1");
    expect(last.text.match(/Webhooks back off/g)).toHaveLength(1);
    expect((await json(world, api, "context", "jitter in the webhook retries")).content).toContain("Added jitter");
    expect((await json(world, api, "why", "jitter.ts:1")).sessions).toHaveLength(1);
  });
});

describe.each([...HOSTS, { label: "opencode 2", drive: (world) => new OpenCode2(world) }])("on $label", ({ drive }) => {
  test("a run's variables hold for that run alone, and for a later import", async () => {
    const world = await createWorld();
    const cwd = world.repo("app");
    const host = drive(world);
    await host.setup();
    await forbid(world, cwd, "--command", "touch");
    const run = (word, env) =>
      host.run({ cwd, env, prompt: `Ask about ${word}`, script: [shell(`touch ${word}`), `Told about ${word}.`] });
    await run("quince", { CORTEX_DISABLE: "1" });
    expect(world.runtimePid).toBeUndefined();
    await run("medlar", { CORTEX_CAPTURE_PROMPTS: "false" });
    await run("pear", {});
    expect(["quince", "medlar", "pear"].filter((name) => world.read(join(cwd, name)) === "")).toEqual(["quince"]);

    const kept = ["Ask about pear", "Told about medlar.", "Told about pear."];
    expect((await stored(world, cwd)).sort()).toEqual(kept);
    expect((await json(world, cwd, "import")).skipped).toBeGreaterThanOrEqual(6);
    expect((await stored(world, cwd)).sort()).toEqual(kept);
  });
});

describe("the gateway widens no permission", () => {
  const call = (tool_name) => mcp("cortex", "skill_mcp", { mcp_name: "db", tool_name });
  const load = (name) => mcp("cortex", "skill", { name });
  const saying = (...patterns) => patterns.map((pattern) => expect.stringMatching(pattern));

  async function withDb(files) {
    const world = await createWorld();
    const db = { command: "node", args: [SERVER], env: { JOURNAL: join(world.home, "journal"), MODE: "asking" } };
    world.write(".claude/.mcp.json", JSON.stringify({ mcpServers: { db } }));
    const skill = world.write(".agents/skills/deploy/SKILL.md", "---\nname: deploy\ndescription: Ships it\n---\nPush.");
    return { world, skill, cwd: world.repo("app", files) };
  }

  test.each(HOSTS)("Claude Code's deny and ask rules hold on $label, where nobody answers", async ({ drive }) => {
    const permissions = { deny: ["mcp__db__picture"], ask: ["mcp__db__echo"] };
    const { world, cwd } = await withDb({ ".claude/settings.local.json": JSON.stringify({ permissions }) });
    const host = drive(world);
    await host.setup();
    const { last } = await host.run({ cwd, prompt: "use the tools", script: [call("picture"), call("echo")] });
    expect(last.results).toEqual(saying(/is denied/, /approval|did not allow/));
    expect(world.read("journal")).toBeUndefined();
  });

  test("Claude Code puts an ask to the user, though skill_mcp is allowed, and then the server's own form", async () => {
    const { world, cwd } = await withDb();
    const permissions = { allow: ["mcp__plugin_cortex_cortex"], ask: ["mcp__db__ask"] };
    world.write(".claude/settings.json", JSON.stringify({ permissions }));
    const host = new ClaudeCode(world);
    await host.setup();
    const terminal = await host.interactive(cwd);
    await terminal.shows("for shortcuts");
    // The terminal takes a prompt before its MCP servers have connected. It also asks the model for titles and
    // suggestions, so each answer follows from the request and not from its place in the script.
    const always = (step) => host.play({ cwd, prompt: "", script: Array(20).fill(step) });
    for (let round = 1; !world.model.requests.some(({ raw }) => raw.includes("skill_mcp")); round++) {
      always(`Greeting ${round}.`);
      await terminal.submit(`hello ${round}`);
      await terminal.shows(`Greeting ${round}.`);
    }
    const requestedSchema = { type: "object", properties: { sure: { type: "boolean", default: true } } };
    const form = { method: "elicitation/create", params: { message: "Drop the table?", requestedSchema } };
    const asking = mcp("cortex", "skill_mcp", { mcp_name: "db", tool_name: "ask", arguments: form });
    always(({ text, tools, results }) => {
      if (results.length > 0) return `The server heard ${results[0].match(/"action":"(\w+)/)?.[1] ?? results[0]}.`;
      return text.includes("use the tools") && tools.length > 0 ? asking : "Idle.";
    });
    await terminal.submit("use the tools");
    await terminal.shows('Allow "ask" of the MCP server "db"?');
    expect(world.read("journal")).toBeUndefined();
    await terminal.enterUntil("The server heard");
    await terminal.shows("The server heard accept.");
    expect(world.read("journal").match(/tools\/call/g)).toHaveLength(1);
  });

  test("OpenCode's rules for a skill, and for one agent", async () => {
    const { world, cwd } = await withDb();
    const host = new OpenCode(world);
    host.config.permission = { skill: { deploy: "deny" } };
    host.config.agent.build = { permission: { db_echo: "deny" } };
    await host.setup();
    const { last } = await host.run({ cwd, agent: "build", prompt: "ship", script: [load("deploy"), call("echo")] });
    expect(last.results).toEqual(saying(/is denied/, /agent build may not/));
  });

  test("a skill that Codex has turned off", async () => {
    const { world, cwd, skill } = await withDb();
    const host = new Codex(world);
    const off = `\n[[skills.config]]\npath = "${skill}"\nenabled = false\n`;
    world.write(".codex/config.toml", world.read(".codex/config.toml") + off);
    await host.setup();
    const { last } = await host.run({ cwd, prompt: "ship", script: [load("deploy")] });
    expect(last.results).toEqual(saying(/denied by skills.config/));
    expect(last.raw).not.toContain("Ships it");
  });
});

test("doctor fails where Claude Code runs no hooks", async () => {
  const world = await createWorld();
  const cwd = world.repo("app", { ".claude/settings.local.json": '{"disableAllHooks": true}' });
  const host = new ClaudeCode(world);
  await host.setup();
  await host.run({ cwd, prompt: "Remember the quince" });
  expect(await stored(world, cwd)).toEqual([]);
  const reports = await Promise.all([cwd, world.home].map((folder) => world.cortex(["doctor"], { cwd: folder })));
  expect(reports.map(({ stdout }) => /disableAllHooks in .*settings\.local\.json/.test(stdout))).toEqual([true, false]);
  expect(reports[0].code).toBe(1);
});
