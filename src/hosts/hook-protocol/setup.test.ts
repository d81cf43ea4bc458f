import { appendFileSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { parse } from "smol-toml";
import { describe, expect, test } from "vitest";
import { tempHome, writeFiles } from "../../../test/support/home.js";
import { runSetup } from "../../../test/support/setup.js";
import { parseJsonc } from "../../system/files.js";
import { claudeCodeSetup } from "../claude-code/setup.js";
import { codexSetup } from "../codex/setup.js";
import { checkSetup } from "../setup/check.js";
import { setupContext } from "../setup/context.js";

function rig(setup, files = {}, config = {}) {
  const { home, env } = tempHome(config);
  writeFiles(home, files);
  const context = (changes) => ({ ...setupContext(env), ...changes });
  const read = (name) => readFileSync(join(home, name), "utf8");
  const names = () => readdirSync(home, { recursive: true }).filter((name) => statSync(join(home, name)).isFile());
  return {
    home,
    read,
    snapshot: () => Object.fromEntries(names().map((name) => [name, read(name)])),
    install: (changes?) => runSetup("install", setup, context(changes)),
    remove: () => runSetup("remove", setup, context({})),
    problems: () => checkSetup(setup, context({})).flatMap(({ status, message }) => (status === "ok" ? [] : message)),
  };
}

/** Installs twice, hands the result to `inspect`, and expects removal to restore every byte. */
function roundTrip(setup, files, inspect) {
  const host = rig(setup, files);
  const before = host.snapshot();
  host.install();
  expect(host.install().filter(({ action }) => action !== "unchanged")).toEqual([]);
  inspect(host);
  host.remove();
  expect(host.snapshot()).toEqual(before);
}

const SETTINGS = ".claude/settings.json";
const CONFIG = ".codex/config.toml";
const HOOKS = ".codex/hooks.json";
const given = (name, text) => (text === undefined ? {} : { [name]: text });
const jsonOf = (text) => parseJsonc(text.replace(/^\uFEFF/, ""), "");

describe("Claude Code", () => {
  test.each([
    undefined,
    "",
    "{}",
    '{\n  "env": {}\n}\n',
    '{"model":"opus","env":{"A":"1"}}',
    '\uFEFF{\r\n\t// mine\r\n\t"model": "opus", // why\r\n}\r\n',
    '{ "env": { "CLAUDE_CODE_ENABLE_TODO_TOOLS": "0" } }',
    '{ "env": { "CLAUDE_CODE_ENABLE_TODO_TOOLS": "1" } }',
  ])("turns on todo tools in %j, and takes it back", (text) => {
    roundTrip(claudeCodeSetup, given(SETTINGS, text), ({ read, problems }) => {
      expect(jsonOf(read(SETTINGS)).env.CLAUDE_CODE_ENABLE_TODO_TOOLS).toBe("1");
      expect(problems()).toEqual([]);
    });
  });

  test("installs executable scripts, and with --no-todos touches no setting", () => {
    const host = rig(claudeCodeSetup);
    host.install({ todos: false });
    const scripts = Object.keys(host.snapshot()).filter((name) => name.endsWith(".sh"));
    expect(scripts).toContain(".claude/skills/cortex/scripts/session-start.sh");
    for (const name of scripts) expect(statSync(join(host.home, name)).mode & 0o100).toBe(0o100);
    expect(host.snapshot()).not.toHaveProperty([SETTINGS]);
    expect(host.problems()).toEqual([]);
  });

  test("keeps what the user set afterwards", () => {
    const host = rig(claudeCodeSetup);
    host.install();
    writeFiles(host.home, { [SETTINGS]: host.read(SETTINGS).replace('"env": {', '"env": { "MINE": "x",') });
    host.remove();
    expect(jsonOf(host.read(SETTINGS))).toEqual({ env: { MINE: "x" } });
  });

  test("keeps a value that the user gave the same setting afterwards, also through another setup", () => {
    for (const again of [false, true]) {
      const host = rig(claudeCodeSetup);
      host.install();
      writeFiles(host.home, { [SETTINGS]: host.read(SETTINGS).replace('"1"', '"0"') });
      if (again) host.install();
      host.remove();
      expect(jsonOf(host.read(SETTINGS))).toEqual({ env: { CLAUDE_CODE_ENABLE_TODO_TOOLS: "0" } });
    }
  });

  test("keeps a comment that the user wrote into an object that setup made", () => {
    const host = rig(claudeCodeSetup);
    host.install();
    writeFiles(host.home, { [SETTINGS]: host.read(SETTINGS).replace('"env": {', '"env": { /* mine */') });
    host.remove();
    expect(host.read(SETTINGS)).toContain("/* mine */");
  });

  test("doctor finds a missing script, todo tools turned off and hooks disabled", () => {
    const host = rig(claudeCodeSetup);
    expect(host.problems()).toEqual([]);
    host.install();
    rmSync(join(host.home, ".claude/skills/cortex/scripts/session-stop.sh"));
    writeFiles(host.home, { [SETTINGS]: { disableAllHooks: true } });
    expect(host.problems().join("\n")).toMatch(/session-stop.sh is missing\ntodo tools are off.*\ndisableAllHooks in /);
  });
});

describe("Codex", () => {
  const configured = ({ read }) =>
    expect(parse(read(CONFIG).replace(/^\uFEFF/, ""))).toMatchObject({
      mcp_servers: {
        cortex: { command: "/bin/sh", env_vars: expect.arrayContaining(["CORTEX_SCOPE_ID"]) },
      },
      tools: { update_plan: { enabled: true } },
    });

  test.each([
    undefined,
    "",
    "# only a comment",
    '\uFEFFmodel = "x" # mine\r\n\r\n[tools]\r\nweb_search = true\r\n',
    'tools = { web_search = true } # inline\nmcp_servers = { other = { command = "x" } }\n',
    "tools.update_plan.enabled = false # off\n",
    '[tools.update_plan]\n\n[mcp_servers."cortex"]\ncommand = "cortex" # the Go one\nenv = { A = "#1" }\n',
    'notes = """\n[mcp_servers.cortex]\ncommand = "no"\n"""\n[[skills.config]]\npath = \'a\'\n[[skills.config]]\npath = \'b\'\n\n',
  ])("registers the server in %j, and takes it back", (text) => {
    roundTrip(codexSetup, given(CONFIG, text), configured);
  });

  test("any arrangement of tables comes back byte for byte", () => {
    const blocks = [
      "[tools]\nview_image = true",
      "[tools.update_plan] # plan\nenabled = false",
      "[mcp_servers]",
      '[mcp_servers.b]\nargs = [\n  "[x]", # c\n]',
      "# note",
      "",
      "[a.'b.c']\nd = 1.0",
    ];
    fc.assert(
      fc.property(
        fc.shuffledSubarray(blocks),
        fc.constantFrom("\n", "\r\n"),
        fc.constantFrom("", "\n"),
        (chosen, eol, end) => {
          roundTrip(codexSetup, { [CONFIG]: (chosen.join("\n") + end).replaceAll("\n", eol) }, configured);
        },
      ),
      { numRuns: 25 },
    );
  });

  const mine = { hooks: [{ type: "command", command: "say done" }] };
  test.each([{}, { hooks: {} }, { hooks: { Stop: [] } }, { hooks: { Stop: [mine], SessionStart: [mine] } }])(
    "adds its hooks after the user's in %j, whose trust goes by position",
    (value) => {
      for (const text of [JSON.stringify(value), JSON.stringify(value, null, 4)]) {
        roundTrip(codexSetup, { [HOOKS]: text }, ({ read }) => {
          const { Stop } = JSON.parse(read(HOOKS)).hooks;
          expect(Stop.slice(0, -1)).toEqual(value.hooks?.Stop ?? []);
          expect(Stop.at(-1).hooks[0].command).toContain("session-stop.sh");
        });
      }
    },
  );

  test("a new setup updates in place, and removal keeps what Codex wrote since", () => {
    const host = rig(codexSetup, { [CONFIG]: 'model = "x"\n' });
    host.install({ node: "/old/node" });
    expect(host.problems().join()).toMatch(/not as this Cortex would write it.*skips 12 hooks/);
    const later = '\n# Mine.\n[projects."/p"]\ntrust_level = "trusted"\n';
    appendFileSync(join(host.home, CONFIG), `\n[mcp_servers.cortex.tools.skill]\napproval_mode = "approve"\n${later}`);
    writeFiles(host.home, { "cortex/config.jsonc": { guards: { on_failure: "block" } } });
    host.install();
    expect(JSON.parse(host.read(HOOKS)).hooks.PreToolUse).toMatchObject([{ hooks: [{ onFailure: "block" }] }]);
    expect(host.read(CONFIG)).not.toContain("/old/node");
    host.remove();
    expect(host.read(CONFIG)).toBe(`model = "x"\n${later}`);
  });
});

test.each([
  [SETTINGS, '{ "model": ', claudeCodeSetup, /settings.json:1 is not valid JSON/],
  [SETTINGS, '{ "env": [] }', claudeCodeSetup, /"env" is not an object/],
  [".claude/skills/cortex/.mcp.json", "{}", claudeCodeSetup, /was not written by this setup/],
  [CONFIG, 'a = 1\nkey = "secret', codexSetup, /config.toml:2 is not valid TOML \([^\n]*\)$/],
  [CONFIG, "tools.update_plan = true", codexSetup, /cannot change tools.update_plan.enabled/],
  [HOOKS, '{ "hooks": { "Stop": {} } }', codexSetup, /"hooks.Stop" is not a list/],
])("refuses %s holding %s", (name, text, setup, message) => {
  expect(() => rig(setup, { [name]: text }).install()).toThrow(message);
});
