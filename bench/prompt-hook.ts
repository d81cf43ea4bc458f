// Times the whole prompt hook as a host runs it (shell, handshake, recall, capture) against a bare `node -e 0`,
// then reads the runtime's idle memory and times the hook with the runtime hung and dead.
// Usage: npm run build && npx tsx bench/prompt-hook.ts [ITEMS] [PROMPTS]

import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ENTRY } from "../src/config/package.js";
import { resolvePaths } from "../src/config/paths.js";
import { connect } from "../src/plugin-kit/connect.js";
import { stopRuntime } from "../src/runtime/control.js";
import { seeded } from "./support/random.js";
import { percentile } from "./support/statistics.js";

const [items = 10_000, prompts = 200] = process.argv.slice(2).map(Number);
const SCOPE = "git:example.com/team/bench";
const IDLE_MS = 10_000;
const home = realpathSync(mkdtempSync(join(tmpdir(), "cortex-bench-")));
const cwd = join(home, "project");
const env = { PATH: process.env.PATH, HOME: home, CORTEX_HOME: join(home, "cortex"), CORTEX_HTTP_PORT: "0" };
const paths = resolvePaths(env);

const random = seeded(1).fraction;
/** Words of a vocabulary of 20,000 with Zipf's frequencies, so that a prompt's common words match many items. */
const sentence = (words: number): string =>
  Array.from({ length: words }, () => `w${Math.floor(20_000 ** random()).toString(36)}x`).join(" ");

function timed(command: string, args: string[], input = ""): { ms: number; stdout: string } {
  const start = performance.now();
  const { stdout, status } = spawnSync(command, args, { cwd, env, input, encoding: "utf8" });
  if (status !== 0) throw new Error(`${command} exited with ${status}`);
  return { ms: performance.now() - start, stdout };
}

function hook(script: string, payload: object): { ms: number; stdout: string } {
  const command = `exec "$HOME/.claude/skills/cortex/scripts/${script}.sh"`;
  return timed("sh", ["-c", command], JSON.stringify({ session_id: "bench", cwd, ...payload }));
}

const start = (session_id: string) => hook("session-start", { hook_event_name: "SessionStart", session_id });
const prompt = (text: string, session_id = "bench") =>
  hook("user-prompt-submit", { hook_event_name: "UserPromptSubmit", prompt: text, session_id });
const spread = (times: number[]): string =>
  `p50 ${percentile(times, 0.5).toFixed(1)} ms, p95 ${percentile(times, 0.95).toFixed(1)} ms`;
const verdict = (met: boolean): string => (met ? "met" : "MISSED");

try {
  mkdirSync(cwd);
  timed("git", ["init", "-q"]);
  timed("git", ["remote", "add", "origin", "https://example.com/team/bench.git"]);
  timed(process.execPath, [ENTRY, "setup", "claude-code"]);
  start("fill");
  const filler = await connect(paths, 5000);
  const texts = Array.from({ length: items }, () => sentence(15 + Math.floor(random() * 60)));
  for (let from = 0; from < items; from += 500) {
    const sources = texts
      .slice(from, from + 500)
      .map((content, index) => ({ source_id: `s${from + index}`, session_id: `old${(from + index) >> 4}`, content }));
    await filler?.call("POST", "/api/sources", { body: { scope_id: SCOPE, sources } });
  }
  // A scope grows over months, so the runtime that is measured is not the one that took it all in at once.
  await stopRuntime(paths);
  console.log(`session start, with no runtime up: ${start("bench").ms.toFixed(0)} ms`);

  const hooks: number[] = [];
  const nodes: number[] = [];
  let recalled = 0;
  for (let turn = 0; turn < prompts; turn++) {
    const topic = texts[Math.floor(random() * items)]?.split(" ").slice(0, 8).join(" ");
    const { ms, stdout } = prompt(`${topic} ${sentence(6)}`, `bench${Math.floor(turn / 10)}`);
    if (stdout.includes("guards are off")) throw new Error(`the hook failed: ${stdout}`);
    if (stdout.includes("<cortex-history>")) recalled++;
    hooks.push(ms);
    nodes.push(timed(process.execPath, ["-e", "0"]).ms);
  }
  if (recalled === 0) throw new Error("no prompt recalled anything, so the times mean nothing");
  console.log(`prompt hook on ${items} items: ${spread(hooks)} (${recalled} of ${prompts} prompts recalled something)`);
  console.log(
    `node -e 0: ${spread(nodes)}; hook faster at p50: ${verdict(percentile(hooks, 0.5) < percentile(nodes, 0.5))}`,
  );

  await sleep(IDLE_MS);
  const pid = Number((await connect(paths, 5000))?.record.pid);
  const megabytes = (Number(execFileSync("ps", ["-o", "rss=", "-p", String(pid)])) * 1024) / 1e6;
  console.log(
    `runtime after ${IDLE_MS / 1000} s idle: ${megabytes.toFixed(0)} MB resident; under 120: ${verdict(megabytes < 120)}`,
  );

  for (const [state, signal] of [
    ["hung", "SIGSTOP"],
    ["dead", "SIGKILL"],
  ] as const) {
    process.kill(pid, signal);
    await sleep(100);
    const { ms } = prompt(sentence(10));
    console.log(`prompt hook, runtime ${state}: ${ms.toFixed(0)} ms; within 1,500: ${verdict(ms <= 1500)}`);
  }
} finally {
  await stopRuntime(paths);
  rmSync(home, { recursive: true, force: true });
}
