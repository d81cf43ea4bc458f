import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tempDir, writeFiles } from "../../../test/support/home.js";
import { isSetUp, planInstall, planRemoval } from "../originals.js";
import { HOST_SETUPS, setupContext } from "../setups.js";
import { applyEdits } from "./file-edits.js";

const CONFIG = ".config/opencode/opencode.json";
const GO_CORTEX = {
  [CONFIG]: '{"mcp":{"cortex":{"type":"local","command":["cortex","mcp"]}}}',
  ".config/opencode/plugins/cortex.ts": "// Another plugin\n",
};

function machine(files) {
  const home = writeFiles(tempDir(), files);
  const context = setupContext({ HOME: home, CORTEX_HOME: tempDir() });
  const apply = (planFor) => {
    for (const host of HOST_SETUPS) {
      const plan = planFor(host, context);
      applyEdits(plan.edits, home);
      plan.finish();
    }
  };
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
  expect(readdirSync(context.paths.stateDir)).toEqual([]);
});

test("a file that the user has changed since keeps that change", () => {
  const { home, apply, snapshot } = machine({ [CONFIG]: '{"mcp":{}}' });
  apply(planInstall);
  writeFileSync(join(home, CONFIG), snapshot()[CONFIG].replace("{", '{"theme":"dark",'));
  apply(planInstall);
  apply(planRemoval);
  expect(JSON.parse(snapshot()[CONFIG])).toEqual({ theme: "dark" });
});

test("a host with the Go Cortex, or with a broken file and no Cortex, is not set up", () => {
  for (const files of [GO_CORTEX, { [CONFIG]: "{oops" }]) {
    expect(HOST_SETUPS.filter((host) => isSetUp(host, machine(files).context))).toEqual([]);
  }
});
