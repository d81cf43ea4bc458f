// The plugin as setup installs it, against a real runtime and a stand-in for OpenCode 1's client.
import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { tempCli } from "../../../../test/support/cli.js";
import { tempRepo, writeFiles } from "../../../../test/support/home.js";
import { apiAt } from "../../../../test/support/server.js";
import { readRuntimeRecord } from "../../../plugin-kit/record.js";
import { isRuntimeAlive, writeRuntimeRecord } from "../../../runtime/control.js";

const GUARD = `export default { on: { PreToolUse: () => ({ type: "block", reason: "guarded" }) } };`;
const eventually = (check) => vi.waitFor(check, { timeout: 30_000 });

/** The plugin does not wait for its commands. One that outlived the home would start a runtime on the default port. */
function waitForChildrenAtEnd() {
  const exits = [];
  const track = ({ process: child }) => exits.push(once(child, "exit"));
  subscribe("child_process", track);
  onTestFinished(async () => {
    for (const exit of exits) await exit;
    unsubscribe("child_process", track);
  });
}

async function setUp(config = {}) {
  const cli = tempCli(config);
  waitForChildrenAtEnd();
  const directory = tempRepo("https://example.com/org/repo.git");
  await cli.json(["setup", "opencode"]);
  for (const [name, value] of Object.entries(cli.env)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  const toasts = [];
  const client = {
    tui: { showToast: async ({ body }) => toasts.push(body.message) },
    session: { get: async ({ path }) => ({ data: { parentID: path.id === "child" ? "main" : undefined } }) },
  };
  const load = async () => {
    const plugin = await import(join(cli.home, ".config/opencode/plugins/cortex.ts"));
    const hooks = await plugin.default.server({ client, directory, worktree: directory });
    return {
      hooks,
      prompt(text, sessionID = "main") {
        const message = { id: "m", sessionID, agent: "build", model: { providerID: "p", modelID: "m" } };
        return hooks["chat.message"]({ sessionID }, { message, parts: [{ id: "p", type: "text", text }] });
      },
      tool: () =>
        hooks["tool.execute.before"]({ tool: "bash", sessionID: "main", callID: "c" }, { args: { command: "ls" } }),
    };
  };
  const record = () => readRuntimeRecord(cli.paths);
  const kill = async () => {
    process.kill(Number(record().pid), "SIGKILL");
    await eventually(() => expect(isRuntimeAlive(cli.paths)).toBe(false));
  };
  return { ...cli, toasts, load, record, kill };
}

/** Listens on the port that the home's settings and a stale record name. */
async function squat(answer) {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(JSON.stringify([request.method, request.url, request.headers.authorization]));
    answer(response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return { requests, port: server.address().port };
}

test("registers the primary session only, keeps its prompts, and ends it on deletion", async () => {
  const { load, record } = await setUp();
  const { hooks, prompt } = await load();
  const api = apiAt(`http://127.0.0.1:${record().port}`, record().token);
  await prompt("the pelican is <private>called Fred</private>");
  await prompt("count the pelicans", "child");
  for (const id of ["child", "stranger", "main"])
    await hooks.event({ event: { type: "session.deleted", properties: { info: { id } } } });

  await eventually(async () => {
    expect((await api("GET", "/api/sessions")).body).toEqual([
      expect.objectContaining({ id: "main", ended_at: expect.any(String) }),
    ]);
  });
  const { body } = await api("POST", "/api/recall", { scope_id: "git:example.com/org/repo", query: "pelican" });
  expect(body.hits.map(({ content }) => content)).toEqual(["the pelican is [REDACTED]"]);
  await hooks.dispose();
});

test("with the runtime dead a call goes through, the user is told once, and a prompt brings the guards back", async () => {
  const { load, kill, toasts, paths } = await setUp();
  writeFiles(paths.configDir, { "hooks/guard.ts": GUARD });
  const { prompt, tool, hooks } = await load();
  await expect(tool()).rejects.toThrow("guarded");
  await kill();
  await tool();
  await tool().catch(() => undefined);
  expect(toasts).toEqual([expect.stringContaining("guards are off")]);

  await prompt("hello again");
  await eventually(() => expect(tool()).rejects.toThrow("guarded"));
  expect(toasts).toHaveLength(1);
  await hooks.dispose();
});

test.each([
  ["answers garbage", (response) => response.end("<html>")],
  ["hangs", () => {}],
])("a program that holds the port and %s gets no token and no text, and blocks only tools", async (_what, answer) => {
  const { requests, port } = await squat(answer);
  const { load, toasts, paths } = await setUp({ http: { port }, guards: { on_failure: "block" } });
  writeRuntimeRecord(paths, {
    pid: "0",
    host: "127.0.0.1",
    port: String(port),
    token: "secret",
    challenge: "c",
    proof: "p",
  });
  const { prompt, tool } = await load();
  await prompt("a private thought");
  await expect(tool()).rejects.toThrow("guards.on_failure");
  expect(toasts).toEqual([expect.stringContaining("tool calls are refused")]);
  expect(new Set(requests)).toEqual(new Set(['["GET","/health",null]']));
});

test("waits for a slow hook as long as the runtime answers", async () => {
  const { load, paths } = await setUp();
  const slow = `() => new Promise((done) => setTimeout(done, 6000, { type: "block", reason: "slow guard" }))`;
  writeFiles(paths.configDir, { "hooks/slow.ts": `export default { timeoutMs: 60000, on: { PreToolUse: ${slow} } };` });
  await expect((await load()).tool()).rejects.toThrow("slow guard");
});
