// The built command under requests that are large, or whose work is.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { expect, onTestFinished, test } from "vitest";
import { ENTRY } from "../src/config/package.js";
import { ensureRuntime } from "../src/runtime/control.js";
import { USER_SCOPE } from "../src/scope/id.js";
import { tempCli } from "./support/cli.js";
import { tempRepo, writeFiles } from "./support/home.js";
import { apiAt } from "./support/server.js";

const MIB = 1024 * 1024;

test("merge, import, export and purge give their results and refusals from the runtime's child", async () => {
  const { env } = tempCli();
  const { url, record } = await ensureRuntime(env);
  const api = apiAt(url, record.token);
  const found = async () => (await api("POST", "/api/recall", { scope_id: "new", query: "okapi" })).body.hits;
  const observations = [{ title: "Zoo", content: "the okapi eats leaves", project: "old" }];
  expect((await api("POST", "/api/import", { observations })).body.observations_imported).toBe(1);
  await api("POST", "/api/sources", { scope_id: "old", sources: [{ source_id: "a", content: "feed the okapi" }] });
  expect(await found()).toEqual([]);

  const merged = await api("POST", "/api/scopes/merge", { from: "old", into: "new" });
  expect(merged.body).toEqual({ from: "old", into: "new", sources: 1, memories: 1 });
  expect(await found()).toHaveLength(2);
  const [exported, missing, own] = await Promise.all([
    api("GET", "/api/export"),
    api("POST", "/api/handoffs/7/purge"),
    api("POST", "/api/scopes/purge", { scope_id: USER_SCOPE }),
  ]);
  expect(exported.body.observations).toMatchObject([{ title: "Zoo", project: "new" }]);
  expect([missing.body.code, own.body.code]).toEqual(["not_found", "forbidden"]);
  expect((await api("POST", "/api/scopes/purge", { scope_id: "new" })).body).toEqual({ sources: 1, memories: 1 });
  expect(await found()).toEqual([]);
});

test("`cortex mcp` outlives an event of any size, and the guards judge it", async () => {
  const { env, json } = tempCli({ profile: "strict" });
  const cwd = tempRepo("https://example.com/org/shop.git");
  writeFiles(cwd, { "unread.txt": "mine" });
  await json(["propose", "rule", "--path", "secret/**", "--reason", "Keep out"], { cwd });
  await json(["review", "approve", "c1"], { cwd });
  await ensureRuntime(env);
  const server = spawn(process.execPath, [ENTRY, "mcp"], { cwd, env, stdio: ["pipe", "pipe", "inherit"] });
  onTestFinished(() => void server.kill());
  const lines = createInterface(server.stdout);
  let id = 0;
  const request = async (method, params) => {
    server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: ++id, method, params })}\n`);
    return JSON.parse((await once(lines, "line"))[0]).result;
  };
  await request("initialize", {
    protocolVersion: "2025-06-18",
    capabilities: {},
    clientInfo: { name: "t", version: "1" },
  });
  const relay = async (hook_event_name, tool_name, input, more = {}) => {
    const event = { host: "claude-code", hook_event_name, session_id: "s", cwd, tool_name, ...more };
    const { content } = await request("tools/call", {
      name: "cortex_hook",
      arguments: { tool_input: JSON.stringify(input), ...event },
    });
    return content[0].text;
  };
  const write = (name, content) => relay("PreToolUse", "Write", { file_path: join(cwd, name), content });

  const edit = { file_path: join(cwd, "data.csv"), old_string: "1", new_string: "2" };
  for (const megabytes of [11, 20]) {
    const tool_response = JSON.stringify({ originalFile: "1,2,3,4\n".repeat((megabytes * MIB) / 8) });
    expect(await relay("PostToolUse", "Edit", edit, { tool_response })).toBe("{}");
  }
  const huge = "x".repeat(17 * MIB);
  expect(await write("secret/a.txt", huge)).toMatch(/"deny".*Keep out/);
  expect(await write("unread.txt", huge)).toMatch(/"deny".*have not read/);
  expect(await write("new.txt", huge)).toBe("{}");
  const patch = `*** Begin Patch\n*** Add File: a\n+${huge}\n*** Add File: secret/b\n+b\n*** Add File: c\n+${"x".repeat(2 * MIB)}\n*** End Patch`;
  const codex = { host: "codex", tool_input: { command: patch } };
  expect(await relay("PreToolUse", "apply_patch", {}, codex)).toMatch(/"deny".*Keep out/);

  // A hook shortens this question's label, which it may do only when it has seen all of the arguments.
  const questions = [{ question: "Which?", options: [{ label: "long ".repeat(20) }] }];
  expect(await relay("PreToolUse", "AskUserQuestion", { questions })).toContain("updatedInput");
  expect(await relay("PreToolUse", "AskUserQuestion", { questions, note: huge })).not.toContain("updatedInput");
});
