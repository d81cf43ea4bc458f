// What setup installed, after Node or Cortex has been replaced, moved or left out.
import { spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, onTestFinished, test } from "vitest";
import { ENTRY, PACKAGE_ROOT, VERSION } from "../src/config/package.js";
import { claudeCodeSetup } from "../src/hosts/claude-code/setup.js";
import { setupContext } from "../src/hosts/setup/context.js";
import { launchCommand } from "../src/hosts/setup/launch-command.js";
import { tempCli } from "./support/cli.js";
import { tempDir } from "./support/home.js";
import { runSetup } from "./support/setup.js";

const GONE = { node: "/gone/20.1.0/bin/node", entry: "/gone/cortex/dist/cli/main.js" };

/** Set up with `then` in place of this Node or this Cortex. The PATH has the system's tools, after `links`. */
function machine(then, links = {}) {
  const cli = tempCli();
  const bin = tempDir();
  for (const [name, target] of Object.entries<string>(links)) symlinkSync(target, join(bin, name));
  const env = { ...cli.env, PATH: `${bin}:/usr/bin:/bin` };
  const context = { ...setupContext(cli.env), ...then };
  runSetup("install", claudeCodeSetup, context);
  const scripts = join(cli.env.HOME, ".claude/skills/cortex/scripts");
  const run = ([program, ...args], input = "", more = {}) =>
    spawnSync(program, args, { env: { ...env, ...more }, cwd: bin, input, encoding: "utf8" });
  const hook = (name, hook_event_name, more = {}, args = []) =>
    run([join(scripts, `${name}.sh`), ...args], JSON.stringify({ session_id: "s", cwd: bin, hook_event_name }), more);
  return { bin, env, context, scripts, run, hook };
}

test.each([
  ["Node is replaced", { node: GONE.node }],
  ["Cortex has moved", { entry: GONE.entry }],
  ["both are", GONE],
])("Cortex is found when %s", (_, then) => {
  const { context, scripts, run } = machine(then, { node: process.execPath, cortex: ENTRY });
  expect(run(["sh", join(scripts, "serve"), "--version"]).stdout).toBe(`${VERSION}\n`);
  expect(run([...launchCommand(context), "--version"]).stdout).toBe(`${VERSION}\n`);
});

test("a hook passes over a Node that cannot load the driver, for the version beside the one that is gone", () => {
  const versions = tempDir();
  mkdirSync(join(versions, "20.2.0/bin"), { recursive: true });
  const spy = `#!/bin/sh\necho "$1" >>"$HOME/ran"\nexec "${process.execPath}" "$@"\n`;
  writeFileSync(join(versions, "20.2.0/bin/node"), spy, { mode: 0o755 });
  const { env, scripts, run } = machine({ node: join(versions, "20.1.0/bin/node") }, { node: "/bin/false" });
  // Only the folders of the PATH are left, so that a Node of the system's is not taken.
  const locate = join(scripts, "locate");
  writeFileSync(locate, readFileSync(locate, "utf8").replace(" /opt/homebrew/bin /usr/local/bin", ""));
  const { stdout } = run(["/bin/sh", join(scripts, "serve"), "--version"], "", { PATH: env.PATH.split(":")[0] });
  expect(stdout).toBe(`${VERSION}\n`);
  expect(readFileSync(join(env.HOME, "ran"), "utf8")).toContain(join(PACKAGE_ROOT, "dist/cli/main.js"));
});

test("where Cortex is absent there is one notice, and another program of its name is not run", () => {
  const { context, run, hook } = machine(GONE, { cortex: "/bin/echo" });
  const first = hook("session-start", "SessionStart");
  expect(JSON.parse(first.stdout).systemMessage).toMatch(/not installed here.*"cortex setup claude-code"/);
  for (const name of ["user-prompt-submit", "pre-tool-use", "post-tool-use", "session-stop"])
    expect(hook(name, "Any")).toMatchObject({ status: 0, stdout: "", stderr: "" });
  expect(hook("session-stop", "SessionEnd", {}, ["end"])).toMatchObject({ status: 0, stderr: "" });
  const printed = hook("session-stop", "SessionEnd", { CLAUDE_CODE_ENTRYPOINT: "sdk-cli" }, ["end"]);
  expect(printed).toMatchObject({ status: 1, stderr: expect.stringContaining('run "cortex setup claude-code"') });
  expect(run([...launchCommand(context), "ensure"])).toMatchObject({ status: 127, stdout: "" });
});

test("where Cortex is absent, relayed tool events are answered, unless guards fail closed", async () => {
  const { env, context, scripts, run } = machine(GONE);
  const client = new Client({ name: "host", version: "1" });
  const args = [join(scripts, "serve"), "mcp"];
  await client.connect(new StdioClientTransport({ command: "sh", args, env, stderr: "ignore" }));
  onTestFinished(() => client.close());
  expect((await client.listTools()).tools).toEqual([]);
  const call = await client.callTool({ name: "cortex_hook", arguments: { tool_input: { id: 77, text: 'é "id":8}' } } });
  expect(call.content).toEqual([{ type: "text", text: "" }]);
  const idFirst = '{"jsonrpc":"2.0","id":4,"method":"tools/call","params":{"arguments":{"id":9}}}\n';
  expect(JSON.parse(run(["sh", ...args], idFirst).stdout).id).toBe(4);

  const config = { ...context.config, guards: { ...context.config.guards, on_failure: "block" } };
  runSetup("install", claudeCodeSetup, { ...context, config });
  expect(run(["sh", ...args], idFirst)).toMatchObject({ status: 1, stdout: "" });
});
