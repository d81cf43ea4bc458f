// What all default hooks add to a tool call (its PreToolUse and its PostToolUse), over HTTP, with Claude Code's payloads.
// Each call goes in turn to a server that does nothing, and to runtimes with no hooks, the default ones, and 100 rules too.
// Usage: npm run build && npx tsx bench/tool-hooks.ts [CALLS]

import { rejects } from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { Agent, request } from "node:http";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { ENTRY } from "../src/config/package.js";
import { resolvePaths } from "../src/config/paths.js";
import { BUILT_IN_HOOKS } from "../src/features/registry.js";
import { apiAt, connect } from "../src/plugin-kit/connect.js";
import { percentile } from "./support/statistics.js";

const [calls = 1200] = process.argv.slice(2).map(Number);
const WARM_UP = 300;
const FILES = 40;
/** Stands for the tool, and for the model between two calls. */
const PAUSE_MS = 2;
const IDLE_SERVER = `const server = require("node:http").createServer((request, response) =>
  request.resume().on("end", () => response.end("{}"))).listen(0, "127.0.0.1", () => console.log(server.address().port));`;

const base = realpathSync(mkdtempSync(join(tmpdir(), "cortex-bench-")));
const agent = new Agent({ keepAlive: true });
const source = readFileSync(new URL("../src/shell/parse.ts", import.meta.url), "utf8");
const children: ReturnType<typeof spawn>[] = [];

function put(path: string, content: string): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
}

function project(name: string): string {
  const cwd = join(base, name, "project");
  put(join(cwd, "README.md"), "About this project.\n".repeat(100));
  for (let at = 0; at < 5; at++)
    put(join(cwd, `.cursor/rules/${at}.mdc`), `---\nglobs: src/m${at}/**\n---\nRule ${at}.\n`);
  for (let at = 0; at < FILES; at++) put(join(cwd, `src/m${at % 8}/f${at}.ts`), source);
  execFileSync("git", ["init", "-q"], { cwd, env: { PATH: process.env.PATH, HOME: base } });
  return cwd;
}

async function runtime(name: string, disabled_hooks: string[]) {
  const env = { PATH: process.env.PATH, HOME: join(base, name), CORTEX_HOME: join(base, name, "cortex") };
  const paths = resolvePaths(env);
  put(paths.configFile, JSON.stringify({ http: { port: 0 }, disabled_hooks }));
  children.push(spawn(process.execPath, [ENTRY, "serve"], { env, cwd: base, stdio: "ignore" }));
  for (let tries = 0; tries < 300; tries++) {
    const port = (await connect(paths, 5000))?.record.port;
    if (port) return { name, port: Number(port), token: readFileSync(paths.token, "utf8").trim(), cwd: project(name) };
    await sleep(100);
  }
  throw new Error("the runtime did not start");
}

async function idleServer() {
  const child = spawn(process.execPath, ["-e", IDLE_SERVER], { env: {} });
  children.push(child);
  return { name: "nothing", port: Number(await once(child.stdout, "data")), token: "none", cwd: project("nothing") };
}

type Server = Awaited<ReturnType<typeof idleServer>>;

async function post({ port, token, cwd }: Server, payload: object): Promise<{ ms: number; reply: string }> {
  const body = JSON.stringify({ session_id: "bench", cwd, ...payload });
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
  const start = performance.now();
  const sent = request({ host: "127.0.0.1", port, path: "/api/hooks/claude-code", method: "POST", headers, agent });
  const [response] = await once(sent.end(body), "response");
  const reply = await text(response);
  if (response.statusCode !== 200 || reply.includes('"deny"')) throw new Error(`${response.statusCode}: ${reply}`);
  return { ms: performance.now() - start, reply };
}

/** A read, a search, an edit and a command, in turn. */
function toolCall(turn: number, cwd: string) {
  const at = (turn >> 2) % FILES;
  const file_path = join(cwd, `src/m${at % 8}/f${at}.ts`);
  const new_string = `// Servers drop an idle socket after ${turn} s.\nconst MAX_CHARS`;
  const kinds = [
    { tool_name: "Read", tool_input: { file_path }, result: { type: "text", file: { content: source } } },
    { tool_name: "Grep", tool_input: { pattern: "shell" }, result: { content: source.slice(0, 2000) } },
    {
      tool_name: "Edit",
      tool_input: { file_path, old_string: "const MAX_CHARS", new_string },
      result: { originalFile: source },
      run: () => writeFileSync(file_path, source.replace("const MAX_CHARS", new_string)),
    },
    {
      tool_name: "Bash",
      tool_input: { command: "npm test 2>&1 | tail -20 && git status" },
      result: { stdout: source.slice(0, 2000) },
    },
  ];
  return kinds[turn % kinds.length] as (typeof kinds)[number];
}

/** Half are about commands and half about paths. No call of the run breaks one, so each is checked against all. */
async function withRules(server: Server, count: number): Promise<Server> {
  const call = apiAt(`http://127.0.0.1:${server.port}`, server.token);
  const { scope_id } = await call<{ scope_id: string }>("POST", "/api/project", { body: { directory: server.cwd } });
  for (let at = 0; at < count; at++) {
    const commands = [`git push --force* remote${at}`, `npm run deploy${at}`, `tool${at} --purge`];
    const paths = [`generated${at}/**`, `*.lock${at}`, `src/**/gen${at}/*.ts`];
    const pattern = at % 2 ? { path: paths[at % 3] } : { command: commands[at % 3] };
    const body = { scope_id, kind: "rule", ...pattern, reason: `Reason ${at}.` };
    const { id } = await call<{ id: number }>("POST", "/api/candidates", { body });
    await call("POST", `/api/candidates/${id}/review`, { body: { action: "approve", expected_revision: 1 } });
  }
  const forbidden = { hook_event_name: "PreToolUse", tool_name: "Bash", tool_input: { command: "tool2 --purge" } };
  await rejects(post(server, forbidden), /Blocked by/);
  return server;
}

try {
  const servers = [
    await idleServer(),
    await runtime(
      "no-hooks",
      BUILT_IN_HOOKS.map(({ name }) => name),
    ),
    await runtime("default", []),
    await withRules(await runtime("100-rules", []), 100),
  ];
  const samples: { server: string; tool: string; ms: number }[] = [];
  let injected = false;
  for (let turn = 0; turn < WARM_UP + calls; turn++) {
    for (const server of servers) {
      const { result, run, ...call } = toolCall(turn, server.cwd);
      const tool_use_id = `call-${turn}`;
      const before = await post(server, { hook_event_name: "PreToolUse", tool_use_id, ...call });
      run?.();
      await sleep(PAUSE_MS);
      const after = await post(server, { hook_event_name: "PostToolUse", tool_use_id, ...call, tool_response: result });
      await sleep(PAUSE_MS);
      injected ||= after.reply.includes("Rule 1.");
      if (turn >= WARM_UP) samples.push({ server: server.name, tool: call.tool_name, ms: before.ms + after.ms });
    }
  }
  if (!injected) throw new Error("no rule was injected, so the hooks did not run");

  const timesOf = (name: string, tool?: string): number[] =>
    samples.flatMap((sample) => (sample.server === name && (tool ?? sample.tool) === sample.tool ? sample.ms : []));
  for (const { name } of servers) {
    const byTool = ["Read", "Grep", "Edit", "Bash"].map(
      (tool) => `${tool} ${percentile(timesOf(name, tool), 0.5).toFixed(2)}`,
    );
    const [p50, p95] = [0.5, 0.95].map((share) => percentile(timesOf(name), share).toFixed(2));
    console.log(`${name}: p50 ${p50} ms, p95 ${p95} ms (p50 by tool: ${byTool.join(", ")})`);
  }
  for (const name of ["default", "100-rules"]) {
    const added = percentile(timesOf(name), 0.95) - percentile(timesOf("nothing"), 0.95);
    console.log(`${name} adds at p95: ${added.toFixed(2)} ms; at most 2: ${added <= 2 ? "met" : "MISSED"}`);
  }
} finally {
  agent.destroy();
  await Promise.all(children.map((child) => child.kill() && once(child, "exit")));
  rmSync(base, { recursive: true, force: true });
}
