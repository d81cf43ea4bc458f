// Measures recall through the HTTP API of the built Cortex, with default settings and plain FTS5 as the baseline.
import { cpus, loadavg } from "node:os";
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { contexts, conversations, firstHits } from "./recall/quality.js";
import { scale } from "./recall/scale.js";
import { type Server, withServer } from "./recall/server.js";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    "model-dir": { type: "string" },
    "database-url": { type: "string" },
    items: { type: "string", default: "100000" },
  },
});
const PARTS: Record<string, (server: Server, folder: string) => Promise<void>> = {
  locomo: conversations,
  xquad: firstHits,
  context: contexts,
  scale: (server, data) => scale(server, data, Number(values.items)),
};

const [folder, ...named] = positionals;
if (folder === undefined || named.some((name) => !(name in PARTS))) {
  const parts = Object.keys(PARTS).join("|");
  console.error(
    `Usage: npx tsx bench/recall.ts DATA_FOLDER [${parts}]... [--model-dir DIR] [--items N] [--database-url URL]`,
  );
  process.exit(2);
}

const options = { modelDir: values["model-dir"] && resolve(values["model-dir"]), databaseUrl: values["database-url"] };
await withServer(options, async (server) => {
  const { mode } = await server.search("none", "which mode is this server in");
  if (options.modelDir && mode !== "hybrid")
    throw new Error(`no working model in ${options.modelDir}; run "cortex model pull"`);
  console.log(
    `${mode} mode on ${options.databaseUrl ? "PostgreSQL" : "SQLite"}; ${cpus().length} × ${cpus()[0]?.model}, load ${loadavg()[0]?.toFixed(1)}`,
  );
  for (const name of named.length > 0 ? named : Object.keys(PARTS)) await PARTS[name]?.(server, folder);
});
