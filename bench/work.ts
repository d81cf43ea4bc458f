// Measures recall on real coding sessions through the HTTP API of the built Cortex, with default settings: in keyword
// mode and, given a pulled model, in hybrid mode. docs/benchmarks.md explains the figures.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { Report } from "./recall/report.js";
import { withServer } from "./recall/server.js";
import { replayHistory } from "./work/history.js";
import { measureSessions, PRINTABLE } from "./work/sessions.js";

const USAGE = `Usage: npm run build && npm run bench -- work [DATA_FOLDER] [options]
  DATA_FOLDER       holds transcripts.tar.xz and queries.json
  --history REPO    also replays this git repository's commits as sessions
  --model-dir DIR   where "cortex model pull" put the model; adds hybrid mode
  --only MODE       keyword or hybrid
  --print SET       prints each context of one set: ${PRINTABLE.join(", ")}`;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    history: { type: "string" },
    "model-dir": { type: "string" },
    only: { type: "string" },
    print: { type: "string" },
  },
});
const [folder] = positionals;
const modes = ["keyword", ...(values["model-dir"] ? ["hybrid"] : [])].filter((mode) => mode === (values.only ?? mode));
if ((!folder && !values.history) || modes.length === 0 || (values.print && !PRINTABLE.includes(values.print))) {
  console.error(USAGE);
  process.exit(2);
}

const unpacked = mkdtempSync(join(tmpdir(), "cortex-work-"));
try {
  if (folder) execFileSync("tar", ["-xf", resolve(folder, "transcripts.tar.xz"), "-C", unpacked]);
  const transcripts = join(unpacked, "transcripts");
  for (const mode of modes) {
    console.log(`\n== ${mode}`);
    const modelDir = mode === "hybrid" ? resolve(values["model-dir"] as string) : undefined;
    await withServer({ modelDir }, async (server) => {
      const run = { server, mode, folder: folder ?? "", report: new Report() };
      if (folder) {
        const scopes = readdirSync(transcripts);
        for (const scope of scopes) await server.import(scope, join(transcripts, scope));
        for (const scope of scopes) await server.indexed(scope);
        await measureSessions(run, scopes, values.print);
      }
      if (values.history) await replayHistory(run, values.history);
    });
  }
} finally {
  rmSync(unpacked, { recursive: true, force: true });
}
