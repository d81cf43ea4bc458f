// Imports generated Claude Code transcripts with the built command, while the runtime answers prompts in the same
// scopes. TEXT_SHARE is the share of the bytes that is prompts and replies; the rest is tool calls and their results.
// Usage: npm run build && npx tsx bench/import.ts [TRANSCRIPTS=300] [MEGABYTES=125] [TEXT_SHARE=0.2]

import { execFile, execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { loadavg, tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { ENTRY } from "../src/config/package.js";
import { resolvePaths } from "../src/config/paths.js";
import { connect } from "../src/plugin-kit/connect.js";
import type { SearchResult } from "../src/recall/types.js";
import { stopRuntime } from "../src/runtime/control.js";
import { percentile } from "./support/statistics.js";

const [transcripts = 300, megabytes = 125, textShare = 0.2] = process.argv.slice(2).map(Number);
const REPOSITORIES = 3;
const home = realpathSync(mkdtempSync(join(tmpdir(), "cortex-bench-")));
const env = { PATH: process.env.PATH, HOME: home, CORTEX_HOME: join(home, "cortex"), CORTEX_HTTP_PORT: "0" };
const paths = resolvePaths(env);
const history = join(home, "history");
const scripts = join(home, ".claude/skills/cortex/scripts");
const folderOf = (index: number): string => join(home, `repo${index % REPOSITORIES}`);
const scopeOf = (index: number): string => `git:example.com/team/repo${index % REPOSITORIES}`;

let state = 7;
const draw = (): number => {
  state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
  return state / 2 ** 32;
};
/** About `bytes` of words from a vocabulary of 50,000 with Zipf's frequencies. */
const words = (bytes: number): string =>
  Array.from({ length: Math.ceil(bytes / 5) }, () => `w${Math.floor(50_000 ** draw()).toString(36)}x`).join(" ");

/** Returns how many prompts and replies it holds. The last has a word that is nowhere else. */
function writeTranscript(index: number): number {
  const common = { sessionId: `session-${index}`, cwd: folderOf(index), timestamp: "2026-01-01T00:00:00.000Z" };
  const line = (type: string, content: unknown): string =>
    `${JSON.stringify({ type, ...common, message: { content } })}\n`;
  const size = (megabytes * 1e6) / transcripts;
  let [text, spoken, turns] = ["", 0, 1];
  while (text.length < size) {
    const [prompt, reply] = [words(50 + draw() * 400), words(100 + draw() * 1500)];
    const talk = line("user", prompt) + line("assistant", [{ type: "text", text: reply }]);
    [text, spoken, turns] = [text + talk, spoken + talk.length, turns + 2];
    while (spoken > text.length * textShare && text.length < size) {
      text += line("assistant", [{ type: "tool_use", name: "Bash", input: { command: words(60) } }]);
      text += line("user", [{ type: "tool_result", content: words(draw() * 8000) }]);
    }
  }
  writeFileSync(join(history, `${index}.jsonl`), text + line("assistant", `The marker is zq${index}zq.`));
  return turns;
}

const REPORT_USAGE =
  "data:text/javascript,process.on('exit',()=>console.error(JSON.stringify(process.resourceUsage())))";

async function timedImport(): Promise<{ seconds: number; cpu: number; peak: number; imported: number }> {
  const start = performance.now();
  const args = ["--import", REPORT_USAGE, ENTRY, "import", history, "--json"];
  const { stdout, stderr } = await promisify(execFile)(process.execPath, args, { env, cwd: home });
  const usage: NodeJS.ResourceUsage = JSON.parse(stderr.trim().split("\n").at(-1) ?? "");
  return {
    seconds: (performance.now() - start) / 1000,
    cpu: (usage.userCPUTime + usage.systemCPUTime) / 1e6,
    peak: (usage.maxRSS * 1024) / 1e6,
    imported: JSON.parse(stdout).imported,
  };
}

/** The whole prompt hook as Claude Code runs it, with its recall and its capture. Returns milliseconds. */
async function prompt(index: number): Promise<number> {
  const start = performance.now();
  const hook = promisify(execFile)(join(scripts, "user-prompt-submit.sh"), { env });
  const event = { hook_event_name: "UserPromptSubmit", session_id: `live-${index}`, cwd: folderOf(index) };
  hook.child.stdin?.end(JSON.stringify({ ...event, prompt: words(80) }));
  await hook;
  return performance.now() - start;
}

const verdict = (met: boolean): string => (met ? "met" : "MISSED");
function spread(times: number[]): string {
  const at = (share: number) => percentile(times, share).toFixed(0);
  return `p50 ${at(0.5)} ms, p95 ${at(0.95)} ms, slowest ${at(1)} ms`;
}

try {
  mkdirSync(history);
  for (let index = 0; index < REPOSITORIES; index++) {
    execFileSync("git", ["init", "-q", folderOf(index)], { env });
    execFileSync("git", ["-C", folderOf(index), "remote", "add", "origin", `https://${scopeOf(index).slice(4)}`], {
      env,
    });
  }
  const turns = Array.from({ length: transcripts }, (_, index) => writeTranscript(index)).reduce(
    (sum, count) => sum + count,
  );
  execFileSync(process.execPath, [ENTRY, "setup", "claude-code"], { env });
  const input = JSON.stringify({ hook_event_name: "SessionStart", session_id: "live", cwd: folderOf(0) });
  execFileSync(join(scripts, "session-start.sh"), { env, input });
  const idle: number[] = [];
  while (idle.length < 20) idle.push(await prompt(idle.length));

  const busy: number[] = [];
  const importing = timedImport();
  const ended = importing.then(() => true);
  do busy.push(await prompt(100 + busy.length));
  while (!(await Promise.race([ended, sleep(200, false)])));
  const { seconds, cpu, peak, imported } = await importing;
  if (imported !== turns) throw new Error(`${imported} of ${turns} turns were imported`);

  const runtime = await connect(paths, 5000);
  const count = async (index: number, query: string): Promise<number> =>
    (await runtime?.call<SearchResult>("POST", "/api/recall", { body: { scope_id: scopeOf(index), query } }))?.hits
      .length ?? 0;
  for (const index of [0, transcripts - 1]) {
    if ((await count(index, `zq${index}zq`)) === 0) throw new Error(`transcript ${index} is not searchable`);
  }
  let captured = -turns - idle.length;
  for (let index = 0; index < REPOSITORIES; index++) {
    captured +=
      (await runtime?.call<{ sources: number }>("GET", `/api/stats?scope_id=${scopeOf(index)}`))?.sources ?? 0;
  }

  console.log(`${transcripts} transcripts, ${megabytes} MB, ${turns} turns; load average ${loadavg()[0]?.toFixed(1)}`);
  console.log(
    `searchable after ${seconds.toFixed(1)} s (${cpu.toFixed(1)} s of CPU); under 60: ${verdict(seconds < 60)}`,
  );
  console.log(`peak memory of the import: ${peak.toFixed(0)} MB; under 400: ${verdict(peak < 400)}`);
  console.log(`prompt hook before: ${spread(idle)}`);
  console.log(
    `prompt hook during: ${spread(busy)}; ${captured} of ${busy.length} captured: ${verdict(captured >= busy.length)}`,
  );
  const again = await timedImport();
  console.log(
    `second import: ${again.seconds.toFixed(1)} s, ${again.imported} added; none: ${verdict(again.imported === 0)}`,
  );
} finally {
  await stopRuntime(paths);
  rmSync(home, { recursive: true, force: true });
}
