import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { writeFiles } from "../../../test/support/home.js";
import { hookRig } from "../../../test/support/hooks.js";
import { legacyPluginToast } from "./legacy-plugin-toast.js";

it.each([
  [
    "opencode",
    ".config/opencode/opencode.jsonc",
    '{ "plugin": ["x", "oh-my-opencode@3"], } // mine',
    "oh-my-opencode is",
  ],
  ["opencode", ".config/opencode/opencode.json", '{ "plugin": [["oh-my-openagent", {}]] }', "oh-my-openagent is"],
  ["opencode", ".config/opencode/plugins/cortex.ts", "export const Cortex: Plugin = async () => ({})", "Go Cortex"],
  ["claude-code", ".claude/settings.json", '{ "enabledPlugins": { "cortex@cortex": true } }', "Go Cortex"],
  ["claude-code", ".claude/settings.json", '{ "enabledPlugins": { "cortex@cortex": false } }', undefined],
  ["opencode", ".config/opencode/plugins/cortex.ts", 'export default { id: "cortex" }', undefined],
  ["opencode", ".config/opencode/opencode.json", '{ // "plugin": ["oh-my-openagent"]\n}', undefined],
])("on %s, with %s holding %s", async (host, file, text, warning) => {
  const { send, cortex } = await hookRig([legacyPluginToast], { host });
  writeFiles(cortex.paths.userHome, { [file]: text });
  expect((await send("SessionStart", { source: "startup" })).notify).toEqual(
    warning && [expect.stringContaining(warning)],
  );
  expect(await send("SessionStart", { source: "resume" })).toEqual({});
  expect(readFileSync(join(cortex.paths.userHome, file), "utf8")).toBe(text);
});
