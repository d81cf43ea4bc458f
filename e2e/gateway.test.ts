import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { PACKAGE_ROOT } from "../src/config/package.js";
import { ended, isRunning } from "../test/gateway/machine.js";
import { createWorld, HOSTS, mcp, subagent, task } from "./harness/index.js";

const script = (name) => join(PACKAGE_ROOT, "node_modules/@modelcontextprotocol", name, "dist/index.js");
const load = (name) => mcp("cortex", "skill", { name });
const call = (mcp_name, tool_name, args = {}) => mcp("cortex", "skill_mcp", { mcp_name, tool_name, arguments: args });

/** Each host has one of the built-in servers in a configuration of its own. */
const OWN_SERVER = { "claude-code": "websearch", codex: "context7", opencode: "grep_app" };
const HOST_FILES = {
  ".mcp.json": JSON.stringify({ mcpServers: { websearch: { command: "true" } } }),
  ".codex/config.toml": '[mcp_servers.context7]\ncommand = "true"\nenabled = false',
  "opencode.json": JSON.stringify({ mcp: { grep_app: { type: "local", command: ["true"], enabled: false } } }),
};

describe.each(HOSTS)("the gateway on $label", ({ drive, label }) => {
  test("starts servers at first use, and ends them with the sub-agent and the session", async () => {
    const world = await createWorld();
    const cwd = world.repo("app", { "note.txt": "a quince" });
    const everything = { command: "node", args: [script("server-everything")], env: { SEEN: `\${FRUIT}` } };
    const files = { command: "node", args: [script("server-filesystem"), cwd] };
    world.write(".claude/.mcp.json", JSON.stringify({ mcpServers: { files } }));
    world.write(".agents/skills/demo/SKILL.md", "---\nname: demo\ndescription: Shows off\n---\nAdd with get-sum.");
    world.write(".agents/skills/demo/mcp.json", JSON.stringify({ everything }));
    const host = drive(world);
    await host.setup();

    const running = async () => {
      const servers = JSON.parse((await world.cortex(["mcp", "list", "--json"], { cwd })).stdout);
      return Object.fromEntries(servers.flatMap(({ name, pids }) => pids.map((pid) => [name, pid])));
    };
    let pids = {};
    const turn = await host.run({
      cwd,
      prompt: "use the tools",
      env: { FRUIT: "medlar", UNDECLARED: "durian" },
      script: [
        async (request) => {
          expect(await running()).toEqual({});
          expect(request.raw).not.toContain("read_text_file");
          return load("files");
        },
        call("files", "read_text_file", { path: join(cwd, "note.txt") }),
        task("sum the pears"),
        async () => {
          await ended(pids.everything);
          expect(isRunning(pids.files)).toBe(true);
          return "Done.";
        },
      ],
      branches: [
        subagent("sum the pears", [
          load("demo"),
          call("everything", "get-sum", { a: 19, b: 23 }),
          call("everything", "get-env"),
          call("everything", "get-tiny-image"),
          async () => {
            pids = await running();
            expect(Object.keys(pids)).toEqual(["files", "everything"]);
            return "Summed.";
          },
        ]),
      ],
    });
    expect(turn.last.results.slice(0, 2)).toEqual([
      expect.stringContaining("read_text_file"),
      expect.stringContaining("a quince"),
    ]);
    const worker = turn.allRequests.findLast(({ branch }) => branch !== "main");
    expect(worker.results.slice(0, 3)).toEqual([
      expect.stringContaining("Add with get-sum."),
      expect.stringContaining("42"),
      expect.stringContaining("medlar"),
    ]);
    expect(worker.text).not.toContain("durian");
    expect(worker.raw).toContain("iVBORw0KGgo");
    await ended(pids.files);
  });

  test("offers 30 servers at under 100 bytes each, and none that the host has", async () => {
    const world = await createWorld();
    const cwd = world.repo("app", HOST_FILES);
    const host = drive(world);
    await host.setup();
    const before = await host.run({ cwd, prompt: "hello" });

    const entry = { command: "touch", args: [join(world.home, "started")] };
    const servers = Array.from({ length: 30 }, (_, index) => [`example-server-${index}`, entry]);
    world.write(".claude/.mcp.json", JSON.stringify({ mcpServers: Object.fromEntries(servers) }));
    const after = await host.run({ cwd, prompt: "hello", script: [mcp("cortex", "skill")] });

    expect(after.requests[0].raw.length - before.requests[0].raw.length).toBeLessThanOrEqual(30 * 100);
    expect(world.read("started")).toBeUndefined();
    const others = Object.values(OWN_SERVER).filter((name) => name !== OWN_SERVER[label]);
    expect(after.last.results[0]).toContain(`MCP servers: ${others.join(", ")}, example-server-0,`);
  });
});
