// The runtime serves every program of a home, so nothing that belongs to the one which starts it may stick.
import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { ENTRY, PACKAGE_ROOT } from "../src/config/package.js";
import { wasWithheld } from "../src/config/withheld.js";
import { connect } from "../src/plugin-kit/connect.js";
import { tempCli } from "./support/cli.js";
import { writeFiles } from "./support/home.js";

const exec = promisify(execFile);
const KEPT = { NODE_USE_SYSTEM_CA: "1", GIT_SSH_COMMAND: "ssh", CORTEX_RECALL_MAX_BYTES: "999" };
const DROPPED = {
  NODE_OPTIONS: "--max-old-space-size=999",
  NODE_PATH: "/app/modules",
  NODE_ENV: "test",
  NODE_TLS_REJECT_UNAUTHORIZED: "0",
  GIT_DIR: "/app/.git",
  CORTEX_SCOPE_ID: "app",
  CORTEX_PROFILE: "standard",
  CORTEX_CAPTURE_PROMPTS: "false",
};

function runScript(env, cwd, event = { hook_event_name: "SessionStart", session_id: "first" }) {
  const running = exec(join(PACKAGE_ROOT, "plugins/claude-code/scripts/session-start.sh"), { env, cwd });
  running.child.stdin.end(JSON.stringify({ ...event, cwd }));
  return running;
}

const prompt = (session_id) => ({ hook_event_name: "UserPromptSubmit", session_id, prompt: `zebra ${session_id}` });

test("capture is off for the host that says so and for no other, whichever started the runtime", async () => {
  const { env, home, paths } = tempCli();
  await runScript({ ...env, CORTEX_CAPTURE_PROMPTS: "false" }, home, prompt("starter"));
  await runScript(env, home, prompt("ordinary"));
  await runScript({ ...env, CORTEX_CAPTURE_PROMPTS: " 0" }, home, prompt("later"));

  const { stdout } = await exec(process.execPath, [ENTRY, "search", "zebra", "--json"], { env, cwd: home });
  expect(JSON.parse(stdout).hits.map((hit) => hit.session_id)).toEqual(["ordinary"]);
  expect(["starter", "ordinary", "later"].filter((id) => wasWithheld(paths, id, "prompts"))).toEqual([
    "starter",
    "later",
  ]);
  expect(wasWithheld(paths, "later", "replies")).toBe(false);
});

test("under CORTEX_DISABLE a hook script starts nothing and says nothing", async () => {
  const { env, home, paths } = tempCli();
  const event = { ...prompt("off"), prompt: 'is "session_id":"other" a field?' };
  expect(await runScript({ ...env, CORTEX_DISABLE: "1" }, home, event)).toMatchObject({ stdout: "", stderr: "" });
  expect([existsSync(paths.runtimeFile), existsSync(paths.database)]).toEqual([false, false]);
  expect(["off", "other"].filter((id) => wasWithheld(paths, id, "replies"))).toEqual(["off"]);
});

test("a bad value in the user's settings is reported, and the guards still run", async () => {
  const { env, home, paths } = tempCli();
  writeFiles(paths.configDir, { "config.jsonc": { recall: { max_bytes: "many" }, http: { port: 0 } } });
  expect((await runScript(env, home)).stdout).toContain("recall.max_bytes");
  const call = { hook_event_name: "PreToolUse", tool_name: "Bash", tool_input: { command: "cortex trust" } };
  expect((await runScript(env, home, { ...call, session_id: "first" })).stdout).toContain('"deny"');
});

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
