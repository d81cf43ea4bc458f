// Each way in which a host asks about a tool call, as setup installs it, while the runtime cannot answer.
import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import Database from "better-sqlite3";
import { expect, onTestFinished, test, vi } from "vitest";
import { tempCli } from "./support/cli.js";
import { fakeRuntime } from "./support/fake-runtime.js";
import { tempRepo, writeFiles } from "./support/home.js";
import { loadOpenClawPlugin } from "./support/openclaw.js";

const RULE = /rule c1.*Use pnpm/;

async function withRule(host, scope = []) {
  const cli = tempCli();
  const cwd = tempRepo("https://example.com/org/shop.git");
  await cli.json(["setup", host]);
  await cli.json(["propose", "rule", "--command", "npm", "--reason", "Use pnpm", ...scope], { cwd });
  await cli.json(["review", "approve", "c1", ...scope], { cwd });
  return { ...cli, cwd };
}

/** As a long merge does, or a runtime that hangs in the middle of a write. */
function holdWriteLock({ database }) {
  const db = new Database(database);
  db.exec("BEGIN IMMEDIATE");
  onTestFinished(() => void db.close());
}

test("the hook script blocks each time, whatever is wrong with the runtime, and tells the user once", async () => {
  const { paths, home, env, cwd } = await withRule("claude-code");
  const ask = async (command, more = {}) => {
    const script = join(home, ".claude/skills/cortex/scripts/pre-tool-use.sh");
    const running = promisify(execFile)(script, { cwd, env: { ...env, ...more } });
    const call = { hook_event_name: "PreToolUse", session_id: "s", cwd, tool_name: "Bash", tool_input: { command } };
    running.child.stdin.end(JSON.stringify(call));
    const reply = JSON.parse((await running).stdout);
    return { told: reply.systemMessage, refusal: reply.hookSpecificOutput?.permissionDecisionReason };
  };
  const blocked = { refusal: expect.stringMatching(RULE) };
  // A user's hook may be what hangs the runtime.
  writeFiles(paths.configDir, { "hooks/hang.ts": "for (;;);" });

  const { port } = await fakeRuntime(paths, () => ({}), "foreign");
  const cannotStart = { CORTEX_HTTP_PORT: String(port) };
  expect(await ask("npm i", cannotStart)).toEqual({ ...blocked, told: expect.stringContaining("approved rules") });

  holdWriteLock(paths);
  await fakeRuntime(paths, () => undefined, "silent");
  expect(await Promise.all([ask("npm i"), ask("pnpm i")])).toEqual([blocked, {}]);
  await fakeRuntime(paths, () => "<html>");
  expect(await ask('echo "100% \\n ü"; npm i')).toEqual(blocked);
  expect((await ask("ls", { CORTEX_GUARDS_ON_FAILURE: "block" })).refusal).toContain("guards.on_failure");
});

test("OpenClaw's plugin blocks by the rules of the agent's scope", async () => {
  const { paths, home, env, cwd } = await withRule("openclaw", ["--scope", "openclaw:agent:main"]);
  await fakeRuntime(paths, () => "<html>");
  holdWriteLock(paths);
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  const hooks = await loadOpenClawPlugin(home, { cwd });
  const session = { agentId: "main", sessionKey: "agent:main:main", sessionId: "s" };
  const ask = async (toolName, params) =>
    (await hooks.before_tool_call({ toolName, params, toolCallId: "1" }, session))?.blockReason;
  expect(await ask("exec", { command: "npm i" })).toMatch(RULE);
  expect(await ask("exec", { command: "pnpm i" })).toBeUndefined();
  expect(await ask("process", { action: "write", data: "npm i\n" })).toMatch(RULE);
});
