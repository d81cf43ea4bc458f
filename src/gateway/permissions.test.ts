import { describe, expect, test } from "vitest";
import { machine, textOf } from "../../test/gateway/machine.js";
import { editInProject, readInProject } from "../features/hashline/project-files.js";
import { whyNoHooks } from "../hosts/claude-code/permissions.js";
import { managedFiles } from "../hosts/claude-code/settings-files.js";
import { readCatalog } from "./catalog.js";
import { Permissions } from "./permissions.js";

const SETTINGS = [".claude/settings.json", "project/.claude/settings.json", "project/.claude/settings.local.json"];
const use = (gateway, tool_name, call?) => gateway.call({ mcp_name: "db", tool_name }, call);

function withDb(file, settings) {
  const m = machine();
  m.servers({ db: m.entry() });
  m.write(file, settings);
  return m;
}

describe("a server's rules travel with it", () => {
  const denials = [
    ...["mcp__db", "mcp__db__*", "mcp__db__echo", "mcp__db__ec*", "mcp__*"].map((rule) => ({
      permissions: { deny: [rule], allow: [rule] },
    })),
    { disabledMcpjsonServers: ["db"] },
    { deniedMcpServers: [{ serverName: "db" }] },
    { allowedMcpServers: [{ serverName: "cortex" }] },
  ];
  test.each(denials)("%j refuses the call from every settings file, and starts nothing", async (settings) => {
    for (const file of SETTINGS) {
      const m = withDb(file, settings);
      await expect(use(m.gateway("opencode"), "echo")).rejects.toThrow(file);
      expect(m.starts()).toEqual([]);
    }
  });

  test("a denied tool is not listed, the others work, and a new rule reaches a running server", async () => {
    const m = withDb(SETTINGS[0], { permissions: { deny: ["mcp__db__picture", "mcp__d", "mcp__db2"] } });
    const gateway = m.gateway("codex");
    expect(textOf(await gateway.load("db"))).toMatch(/^(?![\s\S]*picture)[\s\S]*- echo/);
    expect((await use(gateway, "echo")).isError).toBeFalsy();
    m.write(SETTINGS[2], { disabledMcpjsonServers: ["db"] });
    await expect(use(gateway, "echo")).rejects.toThrow("disabledMcpjsonServers");
  });

  test("an ask is put to the user at each call, and refuses where nobody can be asked", async () => {
    const m = withDb(SETTINGS[0], { permissions: { ask: ["mcp__db__echo"] } });
    const gateway = m.gateway("opencode");
    await expect(use(gateway, "echo")).rejects.toThrow("cannot ask");
    const answers = [{ action: "accept" }, { action: "decline" }, { action: "accept", content: { allow: false } }];
    const call = { elicit: async () => answers.shift() };
    expect((await use(gateway, "echo", call)).isError).toBeFalsy();
    await expect(use(gateway, "echo", call)).rejects.toThrow("did not allow");
    await expect(use(gateway, "echo", call)).rejects.toThrow("did not allow");
  });

  test("OpenCode's rules for a server's tools hold there, and only there", async () => {
    const m = withDb("project/opencode.json", { permission: { "*": "ask", "db_*": "deny", db_picture: "allow" } });
    await expect(use(m.gateway("opencode"), "echo")).rejects.toThrow("db_*");
    expect((await use(m.gateway("opencode"), "picture")).isError).toBeFalsy();
    expect(readCatalog(m.viewpoint("codex")).servers.at(-1).withheld).toBeUndefined();
  });
});

describe("skill refuses what the host would", () => {
  test.each([
    ["opencode", ".config/opencode/opencode.json", { permission: { skill: { "*": "allow", "dep*": "deny" } } }],
    ["opencode", "project/opencode.jsonc", { permission: { skill: { "*": "deny", notes: "allow" } } }],
    ["opencode", "project/opencode.json", { permissions: [{ action: "skill", resource: "deploy", effect: "deny" }] }],
    ["claude-code", SETTINGS[1], { permissions: { deny: ["Skill(deploy *)"] } }],
    ["claude-code", SETTINGS[2], { skillOverrides: { deploy: "off" } }],
    ["codex", ".codex/config.toml", '[[skills.config]]\npath = "~/.claude/skills/deploy/SKILL.md"\nenabled = false'],
  ])("on %s, by %s", async (host, file, settings) => {
    const m = machine();
    m.skill("deploy", { db: m.entry() });
    m.skill("notes", {});
    m.write(file, settings);
    const gateway = m.gateway(host);
    await expect(gateway.load("deploy")).rejects.toThrow("denied");
    await expect(use(gateway, "echo")).rejects.toThrow(file);
    expect(gateway.index() + textOf(await gateway.load())).not.toContain("deploy");
    expect(textOf(await gateway.load("notes"))).toContain("Use notes.");
  });

  test("on Codex, a skill that is not for implicit use needs the user's approval", async () => {
    const m = machine();
    m.skill("deploy", {});
    m.write(".claude/skills/deploy/agents/openai.yaml", "policy:\n  allow_implicit_invocation: false\n");
    await expect(m.gateway("codex").load("deploy")).rejects.toThrow("allow_implicit_invocation");
    expect(textOf(await m.gateway("opencode").load("deploy"))).toContain("Use deploy.");
  });

  test("a skill that only the user may invoke, whose servers need their approval", async () => {
    const m = machine();
    const mcp = JSON.stringify({ db: m.entry() });
    m.write(".claude/skills/deploy/SKILL.md", `---\ndisable-model-invocation: true\nmcp: ${mcp}\n---\nShip it.`);
    const gateway = m.gateway("codex");
    await expect(gateway.load("deploy")).rejects.toThrow("disable-model-invocation");
    await expect(gateway.load("db")).rejects.toThrow("approval");
    await expect(use(gateway, "echo")).rejects.toThrow("approval");
    expect([gateway.index().includes("deploy"), m.starts()]).toEqual([false, []]);
  });
});

test.each([
  ["claude-code", SETTINGS[0], { permissions: { deny: ["WebSearch"] } }],
  ["opencode", "project/opencode.json", { permission: { websearch: "deny" } }],
  ["codex", ".codex/config.toml", 'web_search = "disabled"'],
])("where %s may not search the web, the built-in server is not offered", (host, file, settings) => {
  const m = machine();
  m.write(file, settings);
  const withheld = readCatalog(m.viewpoint(host)).servers.filter((server) => server.withheld);
  expect(withheld.map(({ name }) => name)).toEqual(["websearch"]);
});

test.each([
  ["Read(./secrets/**)", "secrets/a/key.ts", true, true],
  ["Read(secrets)", "src/secrets/key.ts", true, true],
  ["Read(*.pem)", "certs/a.pem", true, true],
  ["Read(~/project/private/)", "private/a.ts", true, true],
  ["Read(//**/a.ts)", "src/a.ts", true, true],
  ["Edit(/src/**)", "src/a.ts", false, true],
  ["Edit", "src/a.ts", false, true],
  ["Edit(/src/**)", "lib/src/a.ts", false, false],
  ["Bash(src/a.ts)", "src/a.ts", false, false],
])("Hashline's tools answer to Claude Code's %s at %s", (rule, name, refusesRead, refusesEdit) => {
  const m = machine();
  m.write(SETTINGS[1], { permissions: { deny: [rule] } });
  const filePath = m.write(`project/${name}`, "a\n");
  const permissions = new Permissions(m.viewpoint("claude-code"));
  const bounds = { root: m.root, hosts: [], restriction: (access, path) => permissions.file(access, path) };
  const refuses = (use) => {
    try {
      use(bounds, { filePath, offset: 1, limit: 1, edits: [], delete: true });
      return false;
    } catch (error) {
      expect(error.message).toContain(rule);
      return true;
    }
  };
  expect([refuses(readInProject), refuses(editInProject)]).toEqual([refusesRead, refusesEdit]);
});

test("the settings file that wins says whether Claude Code runs hooks", () => {
  const m = machine();
  const why = () => whyNoHooks(m, managedFiles(m, `${m.home}/managed`));
  expect(why()).toBeUndefined();
  const shared = m.write(SETTINGS[1], { disableAllHooks: true });
  expect(why()).toEqual({ key: "disableAllHooks", file: shared });
  m.write(SETTINGS[2], { disableAllHooks: false, allowManagedHooksOnly: true });
  expect(why()).toBeUndefined();
  const policy = m.write("managed/managed-settings.d/10-hooks.json", { allowManagedHooksOnly: true });
  expect(why()).toEqual({ key: "allowManagedHooksOnly", file: policy });
});
