// Keeps a database and an export of this version on each back end, which every later one must read.
// Usage: npm run fixture, when a version is released. The fixtures of released versions never change.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { type Cluster, startCluster } from "../../e2e/postgres/cluster.js";
import { VERSION } from "../../src/config/package.js";
import { recordTokenChange } from "../../src/memory/audit.js";
import { Ledger } from "../../src/memory/ledger.js";
import { saveMemory } from "../../src/memory/memories.js";
import { createToken } from "../../src/memory/tokens.js";
import { asUser } from "../../src/memory/user-scope.js";
import { keywordProjection } from "../../src/recall/index/projection.js";
import { exportText } from "../../src/replication/archive/export.js";
import { openCortex } from "../../src/runtime/cortex.js";
import { REBUILDS } from "../../src/runtime/open-store.js";
import { ScopeCache } from "../../src/scope/cache.js";
import { openPostgres } from "../../src/store/postgres/store.js";
import { copyDatabase } from "../../src/store/sqlite/backup.js";
import { APP, fillHome, fillLaptop } from "../support/sample-home.js";

const AUTHOR = { writer_id: "0123456789ab", written_by: "laptop" };

const folder = join(import.meta.dirname, "fixtures", VERSION);
if (existsSync(folder)) throw new Error(`${folder} exists; raise the version first`);

const keepExport = async (name: string, ledger: Ledger): Promise<void> =>
  writeFileSync(join(folder, name), await ledger.store.read((db) => text(exportText(ledger, db))));

async function writeSqlite(): Promise<void> {
  const home = mkdtempSync(join(tmpdir(), "cortex-fixture-"));
  const { ledger, paths, close } = await openCortex({ HOME: home });
  try {
    await fillHome(ledger);
    await fillLaptop(ledger);
    copyDatabase(paths.database, join(folder, "cortex.db"));
    await keepExport("export.jsonl", asUser(ledger));
  } finally {
    await close();
    rmSync(home, { recursive: true });
  }
}

async function writePostgres(cluster: Cluster): Promise<void> {
  const url = await cluster.createDatabase();
  const database = await openPostgres(url, { rebuilds: REBUILDS });
  for (const tenant of ["acme", "globex"]) {
    const ledger = new Ledger(database.storeOf(tenant), keywordProjection, new ScopeCache(), undefined, AUTHOR);
    const region = { title: "Region", content: "We deploy to Lisbon", topic_key: "deploy/region" };
    await (tenant === "acme" ? fillHome(ledger) : saveMemory(ledger, APP, region));
    await keepExport(`postgres.${tenant}.jsonl`, ledger);
    const token = await createToken(database.pool, { tenant, scopes: ["*"], role: "admin" });
    await recordTokenChange(database.pool, "token create", token);
  }
  await database.close();
  const dump = execFileSync(cluster.program("pg_dump"), ["--no-owner", "--no-comments", "--rows-per-insert=100", url]);
  // What only psql, or only the newest PostgreSQL, understands.
  const unportable = /^(--.*|\\(un)?restrict .*|SET transaction_timeout.*)?$/;
  writeFileSync(
    join(folder, "postgres.sql"),
    String(dump)
      .split("\n")
      .filter((line) => !unportable.test(line))
      .join("\n"),
  );
}

mkdirSync(folder);
await writeSqlite();
const cluster = await startCluster();
await writePostgres(cluster).finally(() => cluster.remove());
console.log(`Wrote ${folder}`);
