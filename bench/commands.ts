// Times short commands, and reads the memory of `cortex mcp`, each beside a bare Node in the same empty environment.
// Usage: npm run bench -- commands [TRANSCRIPTS] [--rounds N] [--entry OTHER/dist/cli/main.js]
// TRANSCRIPTS is a folder like ~/.claude/projects. Without one, 150 short transcripts are made up.
import { type ChildProcessWithoutNullStreams, execFileSync, spawn, spawnSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { ENTRY } from "../src/config/package.js";
import { median } from "./support/statistics.js";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { rounds: { type: "string", default: "21" }, entry: { type: "string", default: ENTRY } },
});
const entry = resolve(values.entry);
const home = realpathSync(mkdtempSync(join(tmpdir(), "cortex-bench-")));
const cwd = join(home, "project");
const env = { PATH: process.env.PATH, HOME: home, CORTEX_HOME: join(home, "cortex"), CORTEX_HTTP_PORT: "0" };
const FACT = "We use pnpm, not npm";

/** Runs Node, and gives the milliseconds that it took. */
function timed(args: string[], expected = ""): number {
  const start = performance.now();
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { cwd, env, encoding: "utf8" });
  if (status !== 0 || !stdout.includes(expected)) throw new Error(`${args.join(" ")} failed: ${stdout}${stderr}`);
  return performance.now() - start;
}

function makeUpTranscripts(folder: string): void {
  mkdirSync(folder, { recursive: true });
  for (let session = 0; session < 150; session++) {
    const lines = Array.from({ length: 20 }, (_, turn) => {
      const type = turn % 2 ? "assistant" : "user";
      const message = { role: type, content: [{ type: "text", text: `Step ${turn} of task ${session}` }] };
      const timestamp = new Date(Date.UTC(2026, 0, 1, session, turn)).toISOString();
      return JSON.stringify({ type, message, cwd, timestamp, sessionId: `s${session}`, uuid: `u${session}-${turn}` });
    });
    writeFileSync(join(folder, `s${session}.jsonl`), `${lines.join("\n")}\n`);
  }
}

/** The commands take turns, so that a change in the machine's load reaches them all. */
function race(commands: Record<string, () => number>): void {
  const all = Object.entries({ "node -e 0": () => timed(["-e", "0"]), ...commands });
  const rounds = Array.from({ length: Number(values.rounds) }, () => all.map(([, run]) => run()));
  const medians = all.map((_, index) => median(rounds.map((round) => round[index] as number)));
  for (const [index, ms] of medians.entries())
    console.log(`${all[index]?.[0]}: ${ms.toFixed(0)} ms, ${(ms / (medians[0] as number)).toFixed(2)} times`);
}

async function residentMb({ pid }: ChildProcessWithoutNullStreams): Promise<number> {
  await sleep(2000);
  return (Number(execFileSync("ps", ["-o", "rss=", "-p", String(pid)])) * 1024) / 1e6;
}

async function weighMcp(): Promise<void> {
  const bare = spawn(process.execPath, ["-e", "setInterval(() => {}, 1000)"], { cwd, env });
  const server = spawn(process.execPath, [entry, "mcp"], { cwd, env });
  const replies = createInterface({ input: server.stdout })[Symbol.asyncIterator]();
  let id = 0;
  async function ask(method: string, params: object, expected: string): Promise<void> {
    server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: ++id, method, params })}\n`);
    const { value } = await replies.next();
    if (!value?.includes(expected)) throw new Error(`${method} answered ${value}`);
  }
  try {
    const baseline = await residentMb(bare);
    console.log(`a bare Node: ${baseline.toFixed(1)} MB resident`);
    const report = async (when: string): Promise<void> => {
      const mb = await residentMb(server);
      console.log(`cortex mcp, ${when}: ${mb.toFixed(1)} MB, ${(mb / baseline).toFixed(2)} times`);
    };
    const clientInfo = { name: "bench", version: "1" };
    await ask("initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo }, "serverInfo");
    await ask("tools/list", {}, "cortex_search");
    await report("with its tools listed");
    await ask("tools/call", { name: "cortex_search", arguments: { query: "pnpm" } }, FACT);
    await report("after a search");
  } finally {
    bare.kill();
    server.kill();
  }
}

try {
  mkdirSync(cwd);
  execFileSync("git", ["init", "-q"], { cwd, env });
  execFileSync("git", ["remote", "add", "origin", "https://example.com/team/bench.git"], { cwd, env });
  const transcripts = join(home, ".claude/projects");
  if (positionals[0]) cpSync(positionals[0], transcripts, { recursive: true });
  else makeUpTranscripts(join(transcripts, "project"));
  timed([entry, "import", transcripts], "claude-code files");
  timed([entry, "save", "Package manager", FACT]);
  const search = (): number => timed([entry, "search", "pnpm"], FACT);
  race({
    "--version": () => timed([entry, "--version"]),
    "import, with nothing changed": () => timed([entry, "import", transcripts], "Imported 0"),
    "search, with no runtime": search,
  });
  timed([entry, "ensure"]);
  race({ "search, with the runtime up": search });
  await weighMcp();
} finally {
  timed([entry, "stop"]);
  rmSync(home, { recursive: true, force: true });
}
