// Measures recall through the HTTP API of the built Cortex, with default settings and plain FTS5 as the baseline:
// first in keyword mode and then, given a pulled model, in hybrid mode. docs/benchmarks.md explains the figures.
import { writeFileSync } from "node:fs";
import { cpus, loadavg } from "node:os";
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { chartOf } from "./recall/chart.js";
import { contexts } from "./recall/context.js";
import { powerContext } from "./recall/peer.js";
import { conversations, firstHits, languages } from "./recall/quality.js";
import { Report, type Run } from "./recall/report.js";
import { scale } from "./recall/scale.js";
import { withServer } from "./recall/server.js";

const USAGE = `Usage: npm run build && npx tsx bench/recall.ts DATA_FOLDER [locomo|xquad|languages|context|scale]... [options]
  --model-dir DIR      where "cortex model pull" put the model; adds hybrid mode
  --only MODE          keyword, hybrid or peer
  --items N,N          the sizes of the large scope (default 10000,100000)
  --vectors FILE       keeps the large scope's vectors, so that a later run need not compute them again
  --powercontext URL   a throw-away PowerContext server, to be asked the same questions
  --chart FILE         writes the quality figures as SVG
  --database-url URL   measures the team server on this PostgreSQL`;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    "model-dir": { type: "string" },
    only: { type: "string" },
    items: { type: "string", default: "10000,100000" },
    vectors: { type: "string" },
    powercontext: { type: "string" },
    chart: { type: "string" },
    "database-url": { type: "string" },
  },
});
const sizes = values.items.split(",").map(Number);
const PARTS: Record<string, (run: Run) => Promise<void>> = {
  locomo: conversations,
  xquad: firstHits,
  languages,
  context: contexts,
  scale: (run) =>
    scale(
      run,
      sizes.toSorted((a, b) => a - b),
      values.vectors,
    ),
};

const [folder, ...named] = positionals;
const modes = ["keyword", ...(values["model-dir"] ? ["hybrid"] : []), ...(values.powercontext ? ["peer"] : [])].filter(
  (mode) => mode === (values.only ?? mode),
);
const usable = named.every((name) => name in PARTS) && sizes.every((size) => Number.isInteger(size) && size > 0);
if (folder === undefined || modes.length === 0 || !usable) {
  console.error(USAGE);
  process.exit(2);
}

const parts = named.length > 0 ? named : Object.keys(PARTS);
const databaseUrl = values["database-url"];
const report = new Report();
for (const mode of modes) {
  console.log(`\n== ${mode}; ${cpus().length} × ${cpus()[0]?.model}, load ${loadavg()[0]?.toFixed(1)}`);
  if (mode === "peer") {
    const run = { server: powerContext(values.powercontext as string), mode, folder, report };
    if (parts.includes("locomo")) await conversations(run);
    if (parts.includes("xquad")) await firstHits(run);
    continue;
  }
  const modelDir = mode === "hybrid" ? resolve(values["model-dir"] as string) : undefined;
  await withServer({ modelDir, databaseUrl }, async (server) => {
    for (const name of parts) await PARTS[name]?.({ server, mode, folder, report });
  });
}
if (values.chart) writeFileSync(values.chart, chartOf(report.figures));
