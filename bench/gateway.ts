// What the gateway costs: bytes in the prompt, time on a call, and what load-and-end cycles leave behind.
// Usage: npm run build && npx tsx bench/gateway.ts [--calls 2000] [--cycles 200]
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { ENTRY, PACKAGE_ROOT } from "../src/config/package.js";
import { resolvePaths } from "../src/config/paths.js";
import { claim, release } from "../src/gateway/holders.js";

const SERVERS = 30;
const EVERYTHING = join(PACKAGE_ROOT, "node_modules/@modelcontextprotocol/server-everything/dist/index.js");
const SMALL = join(PACKAGE_ROOT, "test/gateway/server.mjs");

const { values } = parseArgs({
  options: { calls: { type: "string", default: "2000" }, cycles: { type: "string", default: "200" } },
});
const home = mkdtempSync(join(tmpdir(), "cortex-bench-"));
const env = { HOME: home, PATH: process.env.PATH ?? "" };
const paths = resolvePaths(env);
const entry = (script: string): object => ({ command: process.execPath, args: [script] });

function write(path: string, text: string): string {
  mkdirSync(dirname(join(home, path)), { recursive: true });
  writeFileSync(join(home, path), text);
  return join(home, path);
}

function writeSkill(name: string, script: string): void {
  const description = "Drives a browser: opens pages, fills in forms, takes screenshots and reads the console. ".repeat(
    3,
  );
  const front = JSON.stringify({ description, mcp: { [name]: entry(script) } });
  write(`.claude/skills/${name}/SKILL.md`, `---\n${front}\n---\nInstructions.`);
}

async function withClient<T>(args: string[], work: (client: Client, pid: number) => Promise<T>): Promise<T> {
  const client = new Client({ name: "bench", version: "1" });
  const transport = new StdioClientTransport({ command: process.execPath, args, env, cwd: home, stderr: "ignore" });
  await client.connect(transport);
  try {
    return await work(client, transport.pid as number);
  } finally {
    await client.close();
  }
}

function processes(): { pid: number; parent: number; rssMiB: number }[] {
  const lines = execFileSync("ps", ["-A", "-o", "pid=,ppid=,rss="], { encoding: "utf8" }).trim().split("\n");
  return lines.map((line) => {
    const [pid = 0, parent = 0, rss = 0] = line.trim().split(/\s+/).map(Number);
    return { pid, parent, rssMiB: rss / 1024 };
  });
}

const childrenOf = (parent: number): number[] => processes().flatMap((row) => (row.parent === parent ? row.pid : []));
const listedBytes = async (client: Client): Promise<number> =>
  Buffer.byteLength(JSON.stringify(await client.listTools()));
const percentile = (times: number[], share: number): number =>
  times.toSorted((a, b) => a - b)[Math.floor(times.length * share)] ?? 0;

async function promptCost(): Promise<void> {
  const measure = (): Promise<{ bytes: number; started: number }> =>
    withClient([ENTRY, "mcp"], async (client, pid) => ({
      bytes: await listedBytes(client),
      started: childrenOf(pid).length,
    }));
  const names = Array.from({ length: SERVERS }, (_, index) => `example-server-${index}`);
  const none = await measure();
  const report = async (label: string, count: number): Promise<void> => {
    const { bytes, started } = await measure();
    console.log(`${count} ${label}: ${((bytes - none.bytes) / count).toFixed(1)} bytes each, ${started} processes`);
  };
  console.log(`listed directly: ${await withClient([EVERYTHING], listedBytes)} bytes for one server`);
  const file = write(
    ".claude.json",
    JSON.stringify({ mcpServers: Object.fromEntries(names.map((name) => [name, entry(EVERYTHING)])) }),
  );
  await report("servers in a file", SERVERS);
  rmSync(file);
  // Past about 20 skills the index drops their descriptions, so the cost of each is highest below that.
  for (const count of [10, SERVERS]) {
    for (const name of names.slice(0, count)) writeSkill(name, EVERYTHING);
    await report("skills with a server", count);
  }
}

async function callCost(calls: number): Promise<void> {
  const echo = { name: "echo", arguments: { message: "hello" } };
  const mcp_name = "example-server-0";
  const relayed = { name: "skill_mcp", arguments: { mcp_name, tool_name: echo.name, arguments: echo.arguments } };
  const timed = async (client: Client, request: typeof echo | typeof relayed): Promise<number> => {
    const start = performance.now();
    if ((await client.callTool(request)).isError) throw new Error(`${request.name} failed`);
    return performance.now() - start;
  };
  const times = { direct: [] as number[], gateway: [] as number[] };
  await withClient([EVERYTHING], (direct) =>
    withClient([ENTRY, "mcp"], async (cortex) => {
      await timed(cortex, relayed);
      for (let call = 0; call < calls; call++) {
        times.direct.push(await timed(direct, echo));
        claim(paths, { id: "bench" }, mcp_name);
        times.gateway.push(await timed(cortex, relayed));
      }
    }),
  );
  for (const [label, list] of Object.entries(times)) {
    console.log(
      `${label} call: p50 ${percentile(list, 0.5).toFixed(2)} ms, p95 ${percentile(list, 0.95).toFixed(2)} ms`,
    );
  }
  console.log(`added at p50: ${(percentile(times.gateway, 0.5) - percentile(times.direct, 0.5)).toFixed(2)} ms`);
}

async function cycleCost(cycles: number): Promise<void> {
  writeSkill("cycled", SMALL);
  const heapFile = write("heap", "");
  const probe = write(
    "probe.cjs",
    `process.on("SIGUSR2", () => { gc(); require("fs").writeFileSync(${JSON.stringify(heapFile)}, String(process.memoryUsage().heapUsed)); });`,
  );
  await withClient(["--expose-gc", "--require", probe, ENTRY, "mcp"], async (client, pid) => {
    const seen = new Set<number>();
    for (let cycle = 1; cycle <= cycles; cycle++) {
      const worker = { id: "bench", subagent: String(cycle) };
      claim(paths, worker, "cycled");
      await client.callTool({ name: "skill", arguments: { name: "cycled" } });
      for (const child of childrenOf(pid)) seen.add(child);
      release(paths, worker);
      for (let waited = 0; waited < 100 && childrenOf(pid).length > 0; waited++) await sleep(50);
      if (cycle % Math.ceil(cycles / 4) > 0) continue;
      write("heap", "");
      process.kill(pid, "SIGUSR2");
      while (readFileSync(heapFile, "utf8") === "") await sleep(20);
      const heap = Number(readFileSync(heapFile, "utf8")) / 2 ** 20;
      const rss = processes().find((row) => row.pid === pid)?.rssMiB ?? 0;
      console.log(`after ${cycle} cycles: heap ${heap.toFixed(1)} MiB, resident ${rss.toFixed(0)} MiB`);
    }
    console.log(`${seen.size} processes started, ${processes().filter((row) => seen.has(row.pid)).length} left`);
  });
}

try {
  await promptCost();
  await callCost(Number(values.calls));
  await cycleCost(Number(values.cycles));
} finally {
  rmSync(home, { recursive: true, force: true });
}
