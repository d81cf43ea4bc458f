// Recall of the built server on PostgreSQL beside that on SQLite, on LoCoMo. Exits with 1 when it is more than 0.03 lower.
// Usage: npx tsx bench/team-recall.ts DATA_FOLDER [MODEL_DIR]; PostgreSQL is found as in e2e/postgres.
import { resolve } from "node:path";
import { startCluster } from "../e2e/postgres/cluster.js";
import { conversations } from "./recall/quality.js";
import { Report } from "./recall/report.js";
import { withServer } from "./recall/server.js";

const MAX_GAP = 0.03;

const [folder, models] = process.argv.slice(2);
if (!folder) throw new Error("usage: npx tsx bench/team-recall.ts DATA_FOLDER [MODEL_DIR]");

async function measure(folder: string, databaseUrl?: string): Promise<number[]> {
  const [report, mode] = [new Report(), models ? "hybrid" : "keyword"];
  console.log(`\n== ${databaseUrl ? "PostgreSQL" : "SQLite"}, ${mode}`);
  await withServer({ modelDir: models && resolve(models), databaseUrl }, (server) =>
    conversations({ server, mode, folder, report }),
  );
  return report.figures.map(({ value }) => value);
}

const cluster = await startCluster();
try {
  const [local, team] = [await measure(folder), await measure(folder, await cluster.createDatabase())];
  const gap = Math.max(...local.map((value, index) => value - (team[index] as number)));
  console.log(`\nPostgreSQL is lower by ${gap.toFixed(3)}; at most ${MAX_GAP}: ${gap <= MAX_GAP ? "met" : "MISSED"}`);
  if (gap > MAX_GAP) process.exitCode = 1;
} finally {
  await cluster.remove();
}
