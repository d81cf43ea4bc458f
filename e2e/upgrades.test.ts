// Real hosts, after the Node and the Cortex that ran setup have gone.
import { copyFileSync, cpSync, mkdirSync, readFileSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { rootCertificates } from "node:tls";
import { describe, expect, test, vi } from "vitest";
import { PACKAGE_ROOT } from "../src/config/package.js";
import { ClaudeCode, CODING_HOSTS, createWorld, mcp, shell } from "./harness/index.js";

/** Sets the host up from a copy of Node and of Cortex. The first is then deleted, and the second moved. */
async function upgraded(drive) {
  const world = await createWorld();
  const [node, old, moved, bin] = ["node", "old", "moved", "bin"].map((name) => join(world.root, name));
  // Some drivers keep the PATH that they were made with.
  world.env.PATH = `${bin}:${world.env.PATH}`;
  const host = drive(world);
  copyFileSync(process.execPath, node);
  for (const name of ["dist/cli", "plugins", "package.json"])
    cpSync(join(PACKAGE_ROOT, name), join(old, name), { recursive: true });
  symlinkSync(join(PACKAGE_ROOT, "node_modules"), join(old, "node_modules"));
  const main = "dist/cli/main.js";
  const copy = vi.spyOn(world, "cortex").mockImplementation((args) => world.exec(node, [join(old, main), ...args]));
  await host.setup();
  copy.mockRestore();
  await world.cortex(["stop"]);
  rmSync(node);
  renameSync(old, moved);
  mkdirSync(bin);
  return { world, host, bin, cwd: world.repo("shop"), link: () => symlinkSync(join(moved, main), join(bin, "cortex")) };
}

describe.each(CODING_HOSTS)("$label", ({ drive }) => {
  test("memory and tools work from the Node and the Cortex on the PATH, and servers inherit the network's variables", async () => {
    const { world, host, cwd, link } = await upgraded(drive);
    link();
    await world.cortex(["save", "Package manager", "We use pnpm", "--type", "constraint"], { cwd });
    await world.cortex(["save", "Herons", "They nest in March"], { cwd });
    const server = join(PACKAGE_ROOT, "node_modules/@modelcontextprotocol/server-everything/dist/index.js");
    world.write(".claude/.mcp.json", JSON.stringify({ mcpServers: { demo: { command: "node", args: [server] } } }));
    const script = [
      mcp("cortex", "cortex_search", { query: "herons" }),
      mcp("cortex", "skill_mcp", { mcp_name: "demo", tool_name: "get-env", arguments: {} }),
    ];
    const env = {
      NO_PROXY: "127.0.0.1,corp.example",
      NODE_EXTRA_CA_CERTS: world.write("corp.pem", rootCertificates[0]),
    };
    const { requests, last } = await host.run({ cwd, prompt: "Hello.", script, env });
    for (const part of ["corp.example", "corp.pem"]) expect.soft(last.results.at(-1)).toContain(part);
    expect(requests[0].text).toContain("We use pnpm");
    expect(last.results.join()).toContain("nest in March");
  });
});

test("without Cortex, claude -p says so once on stderr, and no tool call has an error", async () => {
  const { host, cwd } = await upgraded((world) => new ClaudeCode(world));
  const script = [shell("echo one"), shell("echo two")];
  const { stdout, stderr, last } = await host.run({ cwd, prompt: "Go.", script, args: ["--include-hook-events"] });
  expect(last.results.join()).toContain("two");
  expect(stderr.match(/it is not installed here/g)).toHaveLength(1);
  const events = stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const hooks = events.filter(({ subtype, hook_event }) => subtype === "hook_response" && hook_event !== "SessionEnd");
  expect(hooks.map(({ hook_event }) => hook_event)).toContain("PreToolUse");
  expect(hooks.filter(({ outcome }) => outcome !== "success")).toEqual([]);
  expect(hooks.filter(({ output }) => output.includes("not installed"))).toHaveLength(1);
});

test("a Node with another ABI gets the command that mends it", async ({ skip }) => {
  const other = process.env.CORTEX_TEST_NODE24_BIN;
  skip(!other || !process.version.startsWith("v20."), "it needs Node 20, and CORTEX_TEST_NODE24_BIN");
  const world = await createWorld();
  await new ClaudeCode(world).setup();
  const scripts = join(world.home, ".claude/skills/cortex/scripts");
  world.write(join(scripts, "installation"), `${world.read(join(scripts, "installation"))}node=${other}/node\n`);
  const input = JSON.stringify({ session_id: "s", cwd: world.home, hook_event_name: "SessionStart" });
  const { stdout } = await world.exec(join(scripts, "session-start.sh"), [], { input });
  expect(JSON.parse(stdout).systemMessage).toContain("npm rebuild better-sqlite3");
});

test("the recipe for an SSH box carries a scope to it", async () => {
  const [laptop, box] = [await createWorld(), await createWorld()];
  const [cwd, there] = [laptop.repo("shop"), box.repo("shop")];
  await laptop.cortex(["save", "Herons", "They nest in March"], { cwd });
  // In place of the network, ssh runs its command in the box's home.
  const stand = `cortex() { node "$MAIN" "$@"; }; export -f cortex
    scp() { cp "$1" "$BOX/"; }; ssh() { (cd "$BOX" && HOME=$BOX CORTEX_HOME=$BOX/cortex bash -ec "$2"); }`;
  const page = readFileSync(join(PACKAGE_ROOT, "docs/machines.md"), "utf8");
  const recipe = /```sh\n(cortex export[^`]*)```/.exec(page)[1];
  const env = { MAIN: join(PACKAGE_ROOT, "dist/cli/main.js"), BOX: box.home };
  expect(await laptop.exec("bash", ["-ec", `${stand}\n${recipe}`], { cwd, env })).toMatchObject({ code: 0 });
  expect((await box.cortex(["search", "herons"], { cwd: there })).stdout).toContain("nest in March");
});
