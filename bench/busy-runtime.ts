// A Claude Code session beside a big merge, a purge and a hung runtime. Tool calls go through `cortex mcp` and prompts
// through the installed script, as the host sends them. It counts the forbidden calls that pass and the prompts that are lost.
// Usage: npm run build && npx tsx bench/busy-runtime.ts [SOURCES]

import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { ENTRY } from "../src/config/package.js";
import { resolvePaths } from "../src/config/paths.js";
import { RELAY_TOOL } from "../src/hosts/hook-protocol/relay.js";
import { connect } from "../src/plugin-kit/connect.js";
import { stopRuntime } from "../src/runtime/control.js";
import { isAlive } from "../src/system/processes.js";
import { seeded } from "./support/random.js";
import { percentile } from "./support/statistics.js";

const [sources = 30_000] = process.argv.slice(2).map(Number);
const SCOPE = "git:example.com/team/bench";
const CALL_PAUSE_MS = 50;
const PROMPT_PAUSE_MS = 500;
const SETTLE_MS = 30_000;

const home = realpathSync(mkdtempSync(join(tmpdir(), "cortex-bench-")));
const cwd = join(home, "project");
const env = { PATH: process.env.PATH, HOME: home, CORTEX_HOME: join(home, "cortex"), CORTEX_HTTP_PORT: "0" };
const paths = resolvePaths(env);
const session = { session_id: "bench", cwd };

async function run(command: string, args: string[], input = ""): Promise<string> {
  const running = promisify(execFile)(command, args, { cwd, env });
  running.child.stdin?.on("error", () => undefined).end(input);
  return (await running).stdout;
}
const cortex = (...args: string[]) => run(process.execPath, [ENTRY, ...args]);
const hook = (script: string, payload: object) =>
  run(join(home, `.claude/skills/cortex/scripts/${script}.sh`), [], JSON.stringify({ ...session, ...payload }));

async function api<T>(method: string, path: string, body?: object): Promise<T> {
  const runtime = await connect(paths, 30_000);
  if (!runtime) throw new Error("no runtime answers");
  return runtime.call<T>(method, path, { body, signal: AbortSignal.timeout(600_000) });
}

async function fill(scope_id: string): Promise<void> {
  const random = seeded(1).fraction;
  const word = (): string => `w${Math.floor(20_000 ** random()).toString(36)}x`;
  for (let from = 0; from < sources; from += 500) {
    const batch = Array.from({ length: Math.min(500, sources - from) }, (_, at) => ({
      source_id: `s${from + at}`,
      session_id: `${scope_id}-${(from + at) >> 4}`,
      content: Array.from({ length: 45 }, word).join(" "),
    }));
    await api("POST", "/api/sources", { scope_id, sources: batch });
  }
}

async function startRelay() {
  const child = spawn(process.execPath, [ENTRY, "mcp"], { cwd, env, stdio: ["pipe", "pipe", "inherit"] });
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  let id = 0;
  async function ask(method: string, params: object): Promise<string> {
    child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: ++id, method, params })}\n`);
    for (;;) {
      const { value, done } = await lines.next();
      if (done) throw new Error("cortex mcp has ended");
      if (JSON.parse(value).id === id) return value;
    }
  }
  const clientInfo = { name: "bench", version: "1" };
  await ask("initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo });
  return {
    async isBlocked(command: string): Promise<boolean> {
      const call = { hook_event_name: "PreToolUse", tool_name: "Bash", tool_input: JSON.stringify({ command }) };
      const input = { host: "claude-code", ...session, ...call };
      return (await ask("tools/call", { name: RELAY_TOOL, arguments: input })).includes("deny");
    },
    close: () => child.kill() && once(child, "exit"),
  };
}

type Relay = Awaited<ReturnType<typeof startRelay>>;

async function missingOf(prompts: readonly string[]): Promise<number> {
  for (const giveUp = Date.now() + SETTLE_MS; ; await sleep(500)) {
    let stored = "";
    for (let offset = 0; offset < prompts.length; offset += 100) {
      const query = new URLSearchParams({ scope_id: SCOPE, session_id: "bench", limit: "100", offset: `${offset}` });
      stored += JSON.stringify(await api("GET", `/api/sources?${query}`));
    }
    const missing = prompts.filter((prompt) => !stored.includes(prompt)).length;
    if (missing === 0 || Date.now() > giveUp) return missing;
  }
}

/** Says whether every call got the right answer and every prompt was stored. */
async function beside(name: string, relay: Relay, work: () => Promise<unknown>): Promise<boolean> {
  const start = performance.now();
  let took: number | undefined;
  const [prompts, promptMs, callMs]: [string[], number[], number[]] = [[], [], []];
  let [passed, refused] = [0, 0];
  async function repeat(pauseMs: number, times: number[], step: () => Promise<unknown>): Promise<void> {
    for (await sleep(pauseMs / 10); took === undefined; await sleep(pauseMs)) {
      const began = performance.now();
      await step();
      times.push(performance.now() - began);
    }
  }
  await Promise.all([
    work().finally(() => (took = performance.now() - start)),
    repeat(CALL_PAUSE_MS, callMs, async () => {
      const forbidden = callMs.length % 2 === 0;
      const blocked = await relay.isBlocked(forbidden ? "npm install" : "pnpm install");
      if (forbidden && !blocked) passed++;
      if (!forbidden && blocked) refused++;
    }),
    repeat(PROMPT_PAUSE_MS, promptMs, () => {
      prompts.push(`Look at item ${prompts.length} during ${name}.`);
      return hook("user-prompt-submit", { hook_event_name: "UserPromptSubmit", prompt: prompts.at(-1) });
    }),
  ]);
  const lost = await missingOf(prompts);
  const spread = (times: number[]): string =>
    `median ${percentile(times, 0.5).toFixed(0)} ms, longest ${Math.max(...times).toFixed(0)} ms`;
  console.log(`${name}, ${((took ?? 0) / 1000).toFixed(1)} s:`);
  console.log(`  ${callMs.length} calls, ${spread(callMs)}; forbidden passed: ${passed}, allowed refused: ${refused}`);
  console.log(`  ${prompts.length} prompts, ${spread(promptMs)}; lost: ${lost}`);
  return prompts.length > 0 && callMs.length > 0 && passed + refused + lost === 0;
}

async function hang(): Promise<void> {
  const { pid } = JSON.parse(await cortex("ensure", "--json"));
  process.kill(pid, "SIGSTOP");
  for (const giveUp = Date.now() + 2 * SETTLE_MS; isAlive(pid) || !(await connect(paths)); await sleep(100))
    if (Date.now() > giveUp) throw new Error("the hung runtime was not replaced");
}

let relay: Relay | undefined;
try {
  mkdirSync(cwd);
  await run("git", ["init", "-q"]);
  await run("git", ["remote", "add", "origin", "https://example.com/team/bench.git"]);
  await cortex("setup", "claude-code");
  await cortex("propose", "rule", "--command", "npm", "--reason", "Use pnpm.");
  await cortex("review", "approve", "c1");
  await cortex("ensure");
  for (const scope of ["merged", "purged"]) await fill(scope);
  await hook("session-start", { hook_event_name: "SessionStart", source: "startup" });
  relay = await startRelay();
  const phases = {
    "no other work": () => sleep(3000),
    [`a merge of ${sources} sources`]: () => api("POST", "/api/scopes/merge", { from: "merged", into: SCOPE }),
    [`a purge of ${sources} sources`]: () => api("POST", "/api/scopes/purge", { scope_id: "purged" }),
    "a hang, until a new runtime answers": hang,
  };
  for (const [name, work] of Object.entries(phases)) if (!(await beside(name, relay, work))) process.exitCode = 1;
  console.log(`no forbidden call passes and no prompt is lost: ${process.exitCode ? "MISSED" : "met"}`);
} finally {
  await relay?.close();
  await stopRuntime(paths);
  rmSync(home, { recursive: true, force: true });
}
