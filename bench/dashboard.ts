// The dashboard's requests over HTTP, with 1,000 scopes of which one holds 100,000 memories and 100,000 sources.
// The baseline is the same request with 10 scopes and 100 items.
// Usage: npx tsx bench/dashboard.ts [--postgres]; PostgreSQL is found as in e2e/postgres.
import { randomUUID } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { cpus, loadavg, tmpdir } from "node:os";
import { join } from "node:path";
import { query, startCluster } from "../e2e/postgres/cluster.js";
import { loadConfig } from "../src/config/load.js";
import { startLocalServer } from "../src/http/local-server.js";
import { startTeamServer } from "../src/http/team/server.js";
import { FULL_ACCESS } from "../src/memory/access.js";
import type { Ledger } from "../src/memory/ledger.js";
import { createToken } from "../src/memory/tokens.js";
import { BLANK_STATE } from "../src/model/memory.js";
import { appendSourceRows } from "../src/store/sources.js";
import { batches } from "../src/store/store.js";
import { jsonLog } from "../src/system/log.js";

const TARGET_MS = 200;
const RUNS = 15;
const PAGE = 25;
const TEXT = "A failed payment is retried three times, with the same idempotency key. ".repeat(4);
const MONTH_MS = 29 * 24 * 60 * 60 * 1000;

/** Rows go in without their search index, which no list reads. All fall within the activity chart's 30 days. */
function fill(ledger: Ledger, scopeId: string, items: number): Promise<void> {
  const { retired: _retired, ...blank } = BLANK_STATE;
  const rows = Array.from({ length: items }, (_, index) => ({
    uuid: randomUUID(),
    time: new Date(Date.now() - MONTH_MS * (1 - index / items)).toISOString(),
  }));
  return ledger.write(scopeId, async ({ db, scope }) => {
    for (const batch of batches(rows)) {
      const sources = batch.map(({ uuid, time }) => ({ uuid, source_id: uuid, content: TEXT, occurred_at: time }));
      await appendSourceRows(db, scope.id, sources);
      const memories = batch.map(({ uuid, time }) => ({
        ...blank,
        ...{ uuid, revision_uuid: uuid, fingerprint: uuid, scope_key: scope.id, revision: 1, session_id: "" },
        ...{ title: "Retries", content: TEXT, personal: 0, tags: "[]", citations: "[]", evidence: "[]" },
        ...{ created_at: time, updated_at: time },
      }));
      await db.insertInto("memories").values(memories).execute();
    }
  });
}

async function start(home: string, databaseUrl?: string) {
  const env = { HOME: home, CORTEX_HOME: home, CORTEX_HTTP_PORT: "0", CORTEX_DATABASE_URL: databaseUrl };
  if (!databaseUrl) {
    const server = await startLocalServer(env);
    return { ...server, token: server.runtime.token, ledger: server.runtime.cortex.ledger };
  }
  const server = await startTeamServer(
    env,
    loadConfig(env).config,
    jsonLog(() => undefined),
  );
  const { token } = await createToken(server.team.pool, { tenant: "bench", scopes: ["*"], role: "read" });
  return { ...server, token, ledger: server.team.as("bench", FULL_ACCESS).ledger };
}

async function measure(scopes: number, items: number, databaseUrl?: string): Promise<Map<string, number>> {
  const home = mkdtempSync(join(tmpdir(), "cortex-bench-"));
  const { url, token, ledger, close } = await start(home, databaseUrl);
  try {
    for (let index = 1; index < scopes; index++)
      await fill(ledger, `git:example.com/team/${randomUUID().slice(0, 8)}`, 20);
    await fill(ledger, "large", items);
    if (databaseUrl) await query(databaseUrl, "vacuum analyze");
    const page = `scope_id=large&limit=${PAGE + 1}`;
    const requests = {
      "every scope with its counts": "scopes",
      "a page of scopes with charts": `scopes/overview?limit=${PAGE}`,
      "the large scope's totals": "stats?scope_id=large",
      "memories, first page": `observations?${page}`,
      "memories, last page": `observations?${page}&offset=${items - PAGE}`,
      "sources, first page": `sources?${page}`,
      "sources, last page": `sources?${page}&offset=${items - PAGE}`,
    };
    const medians = new Map<string, number>();
    for (const [name, path] of Object.entries(requests)) {
      const times: number[] = [];
      for (let run = 0; run < RUNS; run++) {
        const started = performance.now();
        const reply = await fetch(`${url}/api/${path}`, { headers: { authorization: `Bearer ${token}` } });
        const text = await reply.text();
        times.push(performance.now() - started);
        if (!reply.ok || text === "[]") throw new Error(`${path} answered ${reply.status}: ${text}`);
      }
      medians.set(name, times.sort((a, b) => a - b)[RUNS >> 1] as number);
    }
    return medians;
  } finally {
    await close();
    rmSync(home, { recursive: true, force: true });
  }
}

const cluster = process.argv.includes("--postgres") ? await startCluster() : undefined;
try {
  const small = await measure(10, 100, await cluster?.createDatabase());
  const large = await measure(1000, 100_000, await cluster?.createDatabase());
  console.log(
    `${cluster ? "PostgreSQL" : "SQLite"}, ${cpus().length} cores, load ${loadavg()[0]?.toFixed(1)}; median of ${RUNS}`,
  );
  for (const [name, ms] of large) {
    const verdict = ms <= TARGET_MS ? "met" : "MISSED";
    console.log(
      `${name.padEnd(30)} ${ms.toFixed(1).padStart(7)} ms   baseline ${small.get(name)?.toFixed(1)} ms   target ${TARGET_MS} ms: ${verdict}`,
    );
  }
} finally {
  await cluster?.remove();
}
