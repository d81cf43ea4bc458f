// The runtime serves every program of a home, so nothing that belongs to the one which starts it may stick.
import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { ENTRY, PACKAGE_ROOT } from "../src/config/package.js";
import { connect } from "../src/plugin-kit/connect.js";
import { tempCli } from "./support/cli.js";
import { writeFiles } from "./support/home.js";

const exec = promisify(execFile);
const KEPT = { NODE_USE_SYSTEM_CA: "1", GIT_SSH_COMMAND: "ssh", CORTEX_PROFILE: "standard" };
const DROPPED = {
  NODE_OPTIONS: "--max-old-space-size=999",
  NODE_PATH: "/app/modules",
  NODE_ENV: "test",
  NODE_TLS_REJECT_UNAUTHORIZED: "0",
  GIT_DIR: "/app/.git",
  CORTEX_SCOPE_ID: "app",
};

function runScript(env, cwd) {
  const running = exec(join(PACKAGE_ROOT, "plugins/claude-code/scripts/session-start.sh"), { env, cwd });
  running.child.stdin.end(JSON.stringify({ hook_event_name: "SessionStart", session_id: "first", cwd }));
  return running;
}

test.each([
  ["the command", (env) => exec(process.execPath, [ENTRY, "ensure"], { env })],
  ["a hook script", runScript],
  [
    "a hook script, whose host preloads a file that is not there",
    (env, cwd) => runScript({ ...env, NODE_OPTIONS: "--require ./absent.cjs" }, cwd),
  ],
])("a runtime that is started by %s keeps only the user's own variables", async (_starter, start) => {
  const { env, home, paths } = tempCli();
  const report = `() => ({ type: "block", reason: JSON.stringify(process.env) })`;
  writeFiles(paths.configDir, { "hooks/report.ts": `export default { on: { PreToolUse: ${report} } };` });
  await start({ ...env, ...KEPT, ...DROPPED }, home);

  const runtime = await connect(paths, 30_000);
  const body = { hook_event_name: "PreToolUse", session_id: "s", cwd: home, tool_name: "Bash", tool_input: {} };
  const reply = await runtime.call("POST", "/api/hooks/claude-code", { body });
  const seen = JSON.parse(/\{.*\}/s.exec(reply.hookSpecificOutput.permissionDecisionReason)[0]);
  expect(seen).toMatchObject(KEPT);
  expect(Object.keys(DROPPED).filter((name) => name in seen)).toEqual([]);
});
