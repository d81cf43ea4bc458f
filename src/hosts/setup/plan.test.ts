import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tempDir, writeFiles } from "../../../test/support/home.js";
import { sha256 } from "../../scope/id.js";
import { HOSTS } from "../registry.js";
import { checkSetup } from "./check.js";
import { setupContext } from "./context.js";
import { applyPlans, planInstall, planRemoval } from "./plan.js";

const SETUPS = await Promise.all(HOSTS.map((host) => host.setup()));
const CONFIG = ".config/opencode/opencode.json";
const GO_CORTEX = {
  [CONFIG]: '{"mcp":{"cortex":{"type":"local","command":["cortex","mcp"]}}}',
  ".config/opencode/plugins/cortex.ts": "// Another plugin\n",
};

function machine(files) {
  const home = writeFiles(tempDir(), files);
  const context = setupContext({ HOME: home, CORTEX_HOME: tempDir() });
  const apply = (planFor) =>
    applyPlans(
      SETUPS.map((setup) => planFor(setup, context)),
      home,
    );
  const contents = (name) => statSync(join(home, name)).isFile() && readFileSync(join(home, name), "utf8");
  const snapshot = () =>
    Object.fromEntries(readdirSync(home, { recursive: true }).map((name) => [name, contents(name)]));
  return { home, context, apply, snapshot };
}

test.each([
  GO_CORTEX,
  { [CONFIG]: "", ".claude/settings.json": "// only a comment", ".codex/config.toml": "tools={web=true}\n" },
  { [CONFIG]: '{"mcp":{}}', ".codex/config.toml": "[mcp_servers.cortex]\ncommand='cortex'\nargs = [\n  'mcp',\n]\n" },
  { [CONFIG]: '{\n  "$schema": "https://opencode.ai/config.json"\n}\n' },
])("after two setups, removal gives back every byte and empty folder: %j", (files) => {
  const { home, context, apply, snapshot } = machine(files);
  mkdirSync(join(home, ".claude/skills"), { recursive: true });
  const before = snapshot();
  for (const plan of [planInstall, planInstall, planRemoval]) apply(plan);
  expect(snapshot()).toEqual(before);
  expect(existsSync(context.paths.stateDir) ? readdirSync(context.paths.stateDir) : []).toEqual([]);
});

test("a file that the user has changed since keeps that change", () => {
  const { home, apply, snapshot } = machine({ [CONFIG]: '{"mcp":{}}' });
  apply(planInstall);
  writeFileSync(join(home, CONFIG), snapshot()[CONFIG].replace("{", '{"theme":"dark",'));
  apply(planInstall);
  apply(planRemoval);
  expect(JSON.parse(snapshot()[CONFIG])).toEqual({ theme: "dark", mcp: {} });
});

test("a host with the Go Cortex, or with a broken file and no Cortex, is not set up", () => {
  for (const files of [GO_CORTEX, { [CONFIG]: "{oops" }]) {
    const { context, apply } = machine(files);
    expect(SETUPS.flatMap((setup) => checkSetup(setup, context))).toEqual([]);
    expect(apply(planRemoval)).toEqual([]);
  }
});

test("a receipt holds no part of the user's file that setup left alone", () => {
  const { apply, snapshot } = machine({ ".codex/config.toml": "key = 'sesame'\ntools={web=true}\n" });
  apply(planInstall);
  expect(JSON.parse(snapshot()[".codex/cortex/cortex-setup.json"]).repairs).toHaveLength(1);
  expect(snapshot()[".codex/cortex/cortex-setup.json"]).not.toContain("sesame");
});

test.each([[[planRemoval]], [[planInstall, planRemoval]]])(
  "what the first release installed is undone (%#)",
  (plans) => {
    const CLAW = ".openclaw/openclaw.json";
    const original = {
      ...GO_CORTEX,
      [CLAW]: "{ plugins: { allow: [ // mine\n 'a'], entries: {} } }",
      ".claude/settings.json": '{"env":{"CLAUDE_CODE_ENABLE_TODO_TOOLS":"0"}}',
    };
    const todos = { file: "settings.json", path: ["env", "CLAUDE_CODE_ENABLE_TODO_TOOLS"], existed: 2, previous: "0" };
    const installed = {
      [CONFIG]: '{"mcp":{"cortex":{"type":"local","command":["/node","/main.js","mcp"]}}}',
      ".config/opencode/plugins/cortex.ts": "// Cortex for OpenCode.\n",
      [CLAW]: `{ plugins: { allow: ["cortex",  // mine\n 'a'], entries: {\n  "cortex": { "enabled": true }\n } } }`,
      ".openclaw/extensions/cortex/index.ts": "// Cortex for OpenClaw.\n",
      ".openclaw/extensions/cortex/cortex-setup.json": { file: true, plugins: true, entries: true },
      ".claude/settings.json": '{"env":{"CLAUDE_CODE_ENABLE_TODO_TOOLS":"1"}}',
      ".claude/skills/cortex/scripts/gone.sh": "",
      ".claude/skills/cortex/cortex-setup.json": {
        files: ["skills/cortex/scripts/gone.sh"],
        changes: [todos],
        todos: true,
      },
    };
    const { home, context, apply, snapshot } = machine(installed);
    const files = Object.entries(GO_CORTEX).map(([name, text]) => ({
      path: join(home, name),
      text,
      written: sha256(installed[name]),
    }));
    writeFiles(context.paths.stateDir, { "before-opencode.json": { files, folders: [] } });
    for (const plan of plans) apply(plan);
    expect(snapshot()).toEqual(machine(original).snapshot());
    expect(readdirSync(context.paths.stateDir)).toEqual([]);
  },
);
