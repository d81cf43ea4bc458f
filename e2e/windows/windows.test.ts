// The installed package on the Windows build of Node, under Wine. The tests share one machine, and run in order.
import { once } from "node:events";
import { cpSync, existsSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import Database from "better-sqlite3";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { PACKAGE_ROOT } from "../../src/config/package.js";
import { HOSTS } from "../../src/hosts/registry.js";
import { writeFiles } from "../../test/support/home.js";
import { HOME, NODE_FOLDER, PACKAGE, windowsMachine } from "./machine.js";

const PROJECT = "C:\\work\\my shop";
const DATA = `${HOME}\\.local\\share\\cortex`;
const STATE = `${HOME}\\.local\\state\\cortex`;
const FACT = "Invoices are rounded to the öre by the ledger service";
const QUESTION = "How are invoices rounded by the ledger service?";
/** Wine has no PowerShell, so of a hook that is a PowerShell script only the command that it wraps is run. */
const IN_POWERSHELL = /cmd\.exe .*?cortex\.cmd"[\w -]+/;
const inProject = { cwd: PROJECT };

let windows: Awaited<ReturnType<typeof windowsMachine>>;
/** By host, the files that setup wrote. */
const installed = new Map<string, string[]>();

const cortex = (...args) => windows.cortex(args, inProject);
const readJson = (file) => JSON.parse(readFileSync(file, "utf8"));
/** Wine turns an access list into a Unix mode, and gives the group whatever the owner has. */
const isPrivate = (path) => (statSync(windows.local(path)).mode & 0o007) === 0;
const fixturesOf = (host) => join(PACKAGE_ROOT, "src/hosts", host, "fixtures");

beforeAll(async () => {
  windows = await windowsMachine();
  writeFiles(windows.local(PROJECT), { ".git/HEAD": "ref: refs/heads/main\n", "gen/api.ts": "", "src/a.ts": "a\n" });
}, 600_000);
afterAll(() => windows?.close());

/** The commands in a host's JSON files that run Cortex's batch file for an event. */
function hooksOf(host) {
  const files = installed.get(host).filter((file) => file.endsWith(".json"));
  return files.flatMap((file) =>
    Object.entries(readJson(windows.local(file)).hooks ?? {}).flatMap(([event, groups]) =>
      [groups]
        .flat()
        .flatMap((group) => group.hooks ?? group)
        .map(({ command, powershell, args }) => ({
          event,
          command: command ?? IN_POWERSHELL.exec(powershell)?.[0],
          args,
        }))
        .filter(({ command, args = [] }) => [command, ...args].join().includes("cortex.cmd")),
    ),
  );
}

/** The host's recorded payload of the event, moved to the project. Claude Code's serves where a host has none. */
function payloadOf(host, event, changes = {}) {
  const recorded = [host, "claude-code"]
    .map(fixturesOf)
    .filter((folder) => existsSync(folder))
    .flatMap((folder) => readdirSync(folder).map((name) => join(folder, name)))
    .filter((file) => file.endsWith(".json"))
    .map(readJson)
    .find(({ hook_event_name }) => hook_event_name === event);
  return { ...recorded, hook_event_name: event, session_id: `on-${host}`, cwd: PROJECT, ...changes };
}

async function runHook(host, event, changes = {}, options = {}) {
  const hook = hooksOf(host).find((each) => each.event === event);
  const hooks = [{ ...hook, payload: payloadOf(host, event, changes) }];
  const [{ status, stdout, stderr }] = await windows.asHost({ hooks }, { ...inProject, ...options });
  expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
  return stdout.trim() && JSON.parse(stdout);
}

test("a memory is saved and found from a folder of its project, in files that only their owner can read", async () => {
  await cortex("save", "Rounding", FACT, "--cite", "src\\a.ts:1-1");
  const { hits } = await windows.cortex(["search", "invoices rounded"], { cwd: `${PROJECT}\\src` });
  expect(hits).toMatchObject([{ content: expect.stringContaining(FACT), freshness: "fresh" }]);
  await cortex("token");
  await cortex("export", "--output", "all.jsonl");
  for (const path of [DATA, `${DATA}\\token`, `${PROJECT}\\all.jsonl`]) expect(isPrivate(path), path).toBe(true);
  expect(isPrivate(`${PROJECT}\\src\\a.ts`)).toBe(false);
});

test("transcripts and a database are imported, and no copy of it is left", async () => {
  cpSync(join(fixturesOf("claude-code"), "transcripts"), windows.local("C:\\past"), { recursive: true });
  const dump = readFileSync(join(fixturesOf("opencode"), "transcripts/opencode.sql"), "utf8");
  new Database(windows.local("C:\\opencode.db")).exec(dump).close();
  for (const path of ["C:\\past", "C:/opencode.db"])
    expect((await cortex("import", path)).imported, path).toBeGreaterThan(0);
  const left = readdirSync(windows.local(`${HOME}\\Temp`)).filter((name) => name.startsWith("cortex-import-"));
  expect(left).toEqual([]);
});

test("every host is set up, and each hook command that it is given answers a recorded payload", async () => {
  for (const { name } of HOSTS.map((host) => host.profiles[0])) {
    const { files } = await cortex("setup", name);
    installed.set(
      name,
      files.map(({ path }) => path),
    );
    expect(installed.get(name).filter((path) => path.endsWith(".sh"))).toEqual([]);
    if (!installed.get(name).some((path) => path.endsWith("cortex.cmd"))) continue;

    const hooks = hooksOf(name).map((hook) => ({
      ...hook,
      payload: payloadOf(name, hook.event, { prompt: QUESTION }),
    }));
    expect(hooks.length, name).toBeGreaterThan(3);
    const replies = await windows.asHost({ hooks }, inProject);
    for (const [at, { status, stdout, stderr }] of replies.entries()) {
      const where = `${name} ${hooks[at].event}`;
      expect({ status, stderr }, where).toEqual({ status: 0, stderr: "" });
      expect(JSON.parse(stdout).systemMessage ?? "", where).not.toMatch(/are off|could not/);
    }
    expect(JSON.stringify(replies.map(({ stdout }) => JSON.parse(stdout))), name).toContain(FACT);
  }
  expect(JSON.stringify(await cortex("session", "show", "on-codex"))).toContain(QUESTION);
}, 600_000);

test("rules hold for PowerShell, drive letters and either slash, through the installed MCP command", async () => {
  const rules = [
    ["--command", "npm"],
    ["--path", "gen\\**"],
    ["--path", "C:\\keep\\**"],
  ];
  for (const rule of rules) await cortex("propose", "rule", ...rule, "--reason", "Not here");
  for (const handle of ["c1", "c2", "c3"]) await cortex("review", "approve", handle);
  const cases = [
    ["claude-code", "PowerShell", { command: "& 'C:\\Program Files\\nodejs\\NPM.cmd' install" }, "c1"],
    ["claude-code", "PowerShell", { command: "Remove-Item -Recurse .\\gen" }, "c2"],
    ["claude-code", "Write", { file_path: "c:/work/my shop/gen/new.ts", content: "" }, "c2"],
    ["claude-code", "Bash", { command: "echo a > '/c/work/my shop/gen/api.ts'" }, "c2"],
    ["claude-code", "Write", { file_path: "C:\\keep\\a.txt", content: "" }, "c3"],
    ["codex", "Bash", { command: "'a' | Set-Content -Path C:\\keep\\a.txt" }, "c3"],
    ["codex", "Bash", { command: "Get-Content gen\\api.ts > src\\copy.ts" }, undefined],
    ["claude-code", "Write", { file_path: "Z:\\keep\\gen\\a.txt", content: "" }, undefined],
  ];
  const calls = cases.map(([host, tool_name, tool_input]) => ({
    name: "cortex_hook",
    arguments: { host, ...payloadOf(host, "PreToolUse", { tool_name, tool_input }) },
  }));
  const { cortex: server } = readJson(windows.local(`${HOME}\\.claude\\skills\\cortex\\.mcp.json`)).mcpServers;
  const { results } = await windows.asHost({ server: { ...server, calls } }, inProject);
  expect(results.map((text) => /rule (c\d)/.exec(text)?.[1])).toEqual(cases.map((each) => each[3]));
});

test("the gateway starts a server through a batch file, and all of it ends when Cortex is killed", async () => {
  const args = ["a b", "c&d"];
  writeFiles(windows.local("C:\\bin"), { "lend.cmd": "@node.exe C:\\tests\\stubborn-server.mjs %*\r\n" });
  writeFiles(windows.local(HOME), {
    ".claude/skills/lent/SKILL.md": `---\ndescription: Lent\nmcp: ${JSON.stringify({ stubborn: { command: "lend", args } })}\n---\n`,
  });
  const calls = [
    { name: "skill", arguments: { name: "lent" } },
    { name: "skill_mcp", arguments: { mcp_name: "stubborn", tool_name: "about" } },
  ];
  const server = { command: "node.exe", args: [`${PACKAGE}\\dist\\cli\\main.js`, "mcp"], calls, killsServer: true };
  const env = { WINEPATH: `${NODE_FOLDER};C:\\bin` };
  const { results, before, after } = await windows.asHost({ server }, { ...inProject, env });
  expect(results[1]).toContain(args.join());
  expect(before).toHaveLength(2);
  expect(after).toEqual([]);
});

test("the runtime stops in order, and while it cannot start, rules hold and the user is told once", async () => {
  expect(isPrivate(`${STATE}\\runtime`)).toBe(true);
  expect(await cortex("stop")).toMatchObject({ stopped: true });
  expect(existsSync(windows.local(`${STATE}\\runtime`))).toBe(false);

  const taken = createServer().listen(0, "127.0.0.1");
  await once(taken, "listening");
  onTestFinished(() => void taken.close());
  const broken = { env: { CORTEX_HTTP_PORT: String(taken.address().port) } };
  expect((await runHook("codex", "UserPromptSubmit", {}, broken)).systemMessage).toContain("are off");
  expect(await runHook("codex", "UserPromptSubmit", {}, broken)).toEqual({});
  const call = { tool_name: "run_shell_command", tool_input: { command: "if ($true) { npm i }" } };
  expect(JSON.stringify(await runHook("qwen", "PreToolUse", call, broken))).toContain("rule c1");
});

test("a purge, a backup and the repair of a damaged file keep the rest", async () => {
  const { id } = await cortex("save", "Passing", "The staging pass phrase is marmalade");
  await cortex("purge", String(id), "--yes");
  const database = windows.local(`${DATA}\\cortex.db`);
  expect(readFileSync(database, "latin1")).not.toContain("marmalade");
  await cortex("backup", "C:\\kept.db");
  writeFileSync(database, readFileSync(database).fill(0, 0, 4096));
  await cortex("repair", "--yes", "--from", "C:\\kept.db");
  expect(JSON.stringify(await cortex("search", "invoices rounded"))).toContain(FACT);
  expect(JSON.stringify(await cortex("doctor"))).not.toContain('"fail"');
});

test("hooks find another Node and a moved package, and say once that Cortex is gone", async () => {
  const launcher = windows.local(`${HOME}\\.codex\\cortex\\scripts\\cortex.cmd`);
  writeFiles("/", { [launcher]: readFileSync(launcher, "utf8").replace(NODE_FOLDER, "C:\\removed") });
  renameSync(windows.local(`${HOME}\\npm`), windows.local("C:\\npm"));
  const env = { WINEPATH: `${NODE_FOLDER};C:\\npm` };
  await runHook("codex", "SessionStart", { session_id: "moved" }, { env });
  const reply = await runHook("codex", "UserPromptSubmit", { session_id: "moved", prompt: QUESTION }, { env });
  expect(JSON.stringify(reply)).toContain(FACT);

  rmSync(windows.local("C:\\npm"), { recursive: true });
  expect((await runHook("codex", "SessionStart")).systemMessage).toContain("cortex setup codex");
  expect(await runHook("codex", "Stop")).toBe("");
});
