// What one request costs a team server in statements, and in waits for the database. Usage: npx tsx
// bench/team-round-trips.ts [--statements]; PostgreSQL is found as in e2e/postgres. The counts do not depend on load.

import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import pg from "pg";
import { startCluster } from "../e2e/postgres/cluster.js";
import { loadConfig } from "../src/config/load.js";
import { teamApp } from "../src/http/team/server.js";
import { createToken } from "../src/memory/tokens.js";
import { Team } from "../src/runtime/team.js";
import { jsonLog } from "../src/system/log.js";

const REPEATS = 20;
const scope_id = "app";

const REQUESTS: Record<string, (n: number) => [path: string, body: object]> = {
  "save a memory": (n) => ["/api/observations", { scope_id, title: "Note", content: `note ${n}` }],
  "revise a topic": (n) => ["/api/observations", { scope_id, title: "Hot", content: `hot ${n}`, topic_key: "hot" }],
  "capture a source": (n) => ["/api/sources", { scope_id, sources: [{ source_id: `s${n}`, content: `said ${n}` }] }],
  recall: (n) => ["/api/recall", { scope_id, query: `note said ${n}` }],
  context: (n) => ["/api/context", { scope_id, query: `note said ${n}` }],
};

/** The statements that were sent between one answer of the database and the next. */
let trips: string[][] = [];
let answered = true;
const { query } = pg.Client.prototype;
Reflect.set(pg.Client.prototype, "query", function (this: pg.Client, config: pg.QueryConfig) {
  if (answered) trips.push([]);
  answered = false;
  trips.at(-1)?.push(String(config.text).replace(/\s+/g, " ").slice(0, 110));
  return Reflect.apply(query, this, [config]).finally(() => (answered = true));
});

const cluster = await startCluster();
const home = mkdtempSync(join(tmpdir(), "cortex-bench-"));
const env = { HOME: home, CORTEX_HOME: home, CORTEX_DATABASE_URL: await cluster.createDatabase() };
const team = await Team.open(
  env,
  loadConfig(env).config,
  jsonLog(() => undefined),
);
try {
  const app = teamApp(team);
  const { token } = await createToken(team.pool, { tenant: "bench", scopes: ["*"], role: "write" });
  for (const [name, make] of Object.entries(REQUESTS)) {
    const all: string[][][] = [];
    for (let n = 0; n < REPEATS; n++) {
      const [path, body] = make(n);
      trips = [];
      const headers = { authorization: `Bearer ${token}` };
      const reply = await app.request(path, { method: "POST", headers, body: JSON.stringify(body) });
      if (!reply.ok) throw new Error(`${name}: ${await reply.text()}`);
      all.push(trips);
    }
    const median = all.sort((a, b) => a.length - b.length)[REPEATS / 2] as string[][];
    console.log(`${name}: ${median.flat().length} statements in ${median.length} round trips`);
    if (process.argv.includes("--statements")) for (const trip of median) console.log(`  - ${trip.join("\n    ")}`);
  }
} finally {
  await team.close();
  await cluster.remove();
  rmSync(home, { recursive: true, force: true });
}
