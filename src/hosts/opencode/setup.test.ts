import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "jsonc-parser";
import { expect, test } from "vitest";
import { tempHome, writeFiles } from "../../../test/support/home.js";
import { runSetup } from "../../../test/support/setup.js";
import { resolvePaths } from "../../config/paths.js";
import { checkSetup } from "../setup/check.js";
import { launchCommand } from "../setup/launch-command.js";
import { planInstall } from "../setup/plan.js";
import { openCodeSetup, patchPlugin } from "./setup.js";

function setUp(files = {}, more = {}) {
  const { home, env } = tempHome();
  const context = {
    env,
    paths: resolvePaths(env),
    todos: true,
    node: "/opt/my node/node",
    entry: `/it's "here"/$&/main.js`,
    ...more,
  };
  const folder = writeFiles(join(home, ".config/opencode"), files);
  return {
    context,
    folder,
    read: (name) => readFileSync(join(folder, name), "utf8"),
    apply: (step, changes = {}) =>
      runSetup(step, openCodeSetup, { ...context, ...changes }).map(({ action }) => action),
  };
}

test("writes exactly two files, changes nothing the second time, and removes both", () => {
  const { context, folder, read, apply } = setUp();
  expect(checkSetup(openCodeSetup, context)).toEqual([]);
  expect(apply("install")).toEqual(["create", "create"]);
  expect(readdirSync(folder, { recursive: true }).sort()).toEqual(["opencode.json", "plugins", "plugins/cortex.ts"]);
  expect(JSON.parse(read("opencode.json")).mcp.cortex.command).toEqual([...launchCommand(context), "mcp"]);
  expect(read("plugins/cortex.ts")).toContain(`return ${JSON.stringify(launchCommand(context))}`);
  expect(readdirSync(context.paths.stateDir).filter((name) => name.startsWith("setup-"))).toEqual([]);
  expect(checkSetup(openCodeSetup, context)).toEqual([expect.objectContaining({ status: "ok" })]);
  expect(apply("install")).toEqual(["unchanged", "unchanged"]);
  apply("remove");
  expect(existsSync(folder)).toBe(false);
});

test.each(["no marker", 'return "cortex"; return "cortex"'])("refuses a source with %s", (source) => {
  expect(() => patchPlugin(source, ["node"])).toThrow("exactly one");
});

test("edits the file that wins, keeps it as it was typed, and gives it back byte for byte", () => {
  const typed = '\uFEFF{\r\n\t// mine\r\n\t"mcp": {\r\n\t\t"other": { "type": "remote", "url": "x" },\r\n\t},\r\n}\r\n';
  const { read, apply } = setUp({ "opencode.json": "{}", "opencode.jsonc": typed });
  apply("install");
  expect(Object.keys(parse(read("opencode.jsonc").slice(1)).mcp)).toEqual(["other", "cortex"]);
  expect(read("opencode.json")).toBe("{}");
  apply("remove");
  expect(read("opencode.jsonc")).toBe(typed);
});

test("after a move, doctor says so and setup mends the paths but keeps the user's choices", () => {
  const cortex = { type: "local", command: ["/old/cortex", "mcp", "--tools=agent"], timeout: 9 };
  const { context, read, apply } = setUp({ "opencode.json": { mcp: { cortex } } });
  apply("install", { entry: "/old/main.js" });
  expect(checkSetup(openCodeSetup, context).map(({ status }) => status)).toEqual(["fail", "fail"]);
  apply("install");
  const command = [...launchCommand(context), "mcp", "--tools=agent"];
  expect(JSON.parse(read("opencode.json")).mcp.cortex).toEqual({ ...cortex, command });
});

test.each([
  ['{ "mcp": ', "not valid JSON"],
  ['{ "mcp": [] }', "not an object"],
  ['{ "mcp": { "cortex": { "type": "remote", "url": "x" } } }', "another MCP server"],
])("refuses %s and writes nothing", (text, cause) => {
  const { folder, apply } = setUp({ "opencode.json": text });
  expect(() => apply("install")).toThrow(cause);
  expect(readdirSync(folder)).toEqual(["opencode.json"]);
});

test("leaves another program's plugin alone on removal, and says so when it replaces one", () => {
  const { context, apply } = setUp({ "plugins/cortex.ts": "export const Cortex = 1;" });
  expect(apply("remove")).toEqual([]);
  expect(planInstall(openCodeSetup, context).notes[0]).toContain("replaces another plugin");
});
