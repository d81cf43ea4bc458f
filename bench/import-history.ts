// Imports a folder of real transcripts with this build and with a baseline, in turns, and compares time and disk.
// Then it imports again with nothing changed, beside the time that Node takes to start.
// Usage: npm run build && npx tsx bench/import-history.ts FOLDER BASELINE/dist/cli/main.js [ROUNDS=5]

import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, rmSync, statSync, symlinkSync } from "node:fs";
import { loadavg, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { ENTRY } from "../src/config/package.js";
import { percentile } from "./support/statistics.js";

const [folder, baseline, rounds = "5"] = process.argv.slice(2);
if (!folder || !baseline) throw new Error("usage: import-history.ts FOLDER BASELINE/dist/cli/main.js [ROUNDS]");

const REPORT_USAGE = "data:text/javascript,process.on('exit',()=>console.error(JSON.stringify(process.cpuUsage())))";
const root = mkdtempSync(join(tmpdir(), "cortex-bench-"));
const runs = new Map<string, { ms: number; cpu: number; kB: number }[]>();

function measure(name: string, home: string, args: string[]): void {
  const data = join(home, "cortex");
  const env = { PATH: process.env.PATH, HOME: home, CORTEX_HOME: data };
  const start = performance.now();
  const run = spawnSync(process.execPath, ["--import", REPORT_USAGE, ...args], { env, cwd: home, encoding: "utf8" });
  const ms = performance.now() - start;
  if (run.status !== 0) throw new Error(`${name} failed: ${run.stderr}`);
  const { user, system } = JSON.parse(run.stderr.trim().split("\n").at(-1) ?? "");
  const kB = readdirSync(data).reduce((sum, file) => sum + statSync(join(data, file)).size, 0) / 1000;
  runs.set(name, [...(runs.get(name) ?? []), { ms, cpu: (user + system) / 1000, kB }]);
}

function compare(name: string, other: string, measures: ("ms" | "cpu" | "kB")[]): void {
  const labels = { ms: "ms", cpu: "ms of CPU", kB: "kB" };
  for (const key of measures) {
    const [own = 0, theirs = 0] = [name, other].map((each) =>
      percentile(runs.get(each)?.map((run) => run[key]) ?? [], 0.5),
    );
    console.log(
      `${name}: ${own.toFixed(0)} ${labels[key]}; ${other}: ${theirs.toFixed(0)}; ratio ${(own / theirs).toFixed(2)}`,
    );
  }
}

try {
  for (let round = 0; round < Number(rounds); round++) {
    const [old, home] = [mkdtempSync(join(root, "old-")), mkdtempSync(join(root, "new-"))];
    mkdirSync(join(home, ".claude"));
    symlinkSync(resolve(folder), join(home, ".claude/projects"));
    measure("baseline", old, [resolve(baseline), "import", resolve(folder)]);
    measure("import", home, [ENTRY, "import"]);
    measure("nothing changed", home, [ENTRY, "import"]);
    measure("node -e 0", home, ["-e", "0"]);
  }
  console.log(`medians of ${rounds}; load average ${loadavg()[0]?.toFixed(1)}`);
  compare("import", "baseline", ["ms", "cpu", "kB"]);
  compare("nothing changed", "node -e 0", ["ms", "cpu"]);
} finally {
  rmSync(root, { recursive: true, force: true });
}
