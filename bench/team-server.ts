// 50 clients across 1,000 scopes, on two replicas of the built server. The baselines are one replica, and the local
// runtime on SQLite. Usage: npx tsx bench/team-server.ts [SECONDS]; PostgreSQL is found as in e2e/postgres.

import { mkdtempSync, rmSync } from "node:fs";
import { Agent, request } from "node:http";
import { cpus, loadavg, tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { startCluster } from "../e2e/postgres/cluster.js";
import { startReplica } from "../e2e/postgres/replica.js";
import { resolvePaths } from "../src/config/paths.js";
import { createToken } from "../src/memory/tokens.js";
import { ensureRuntime, stopRuntime } from "../src/runtime/control.js";
import { openPostgres } from "../src/store/postgres/store.js";
import { seeded } from "./support/random.js";

const CLIENTS = 50;
const SCOPES = 1000;
const SOURCES_PER_SCOPE = 20;
const HOT_TOPIC = { scope_id: "scope-0", topic_key: "hot" };
const SECONDS = Number(process.argv[2] ?? 15);

interface Target {
  urls: string[];
  /** One for each client. */
  tokens: string[];
}

const random = seeded(7438).below;
/** Low-numbered words are the common ones, as in prose. */
const words = (count: number): string =>
  Array.from({ length: count }, () => `word${random(1 + random(2000))}`).join(" ");

const agent = new Agent({ keepAlive: true });

/** A request that got no reply counts as a 599. */
function send(url: string, token: string, method: string, body: object): Promise<{ status: number; body: string }> {
  return new Promise<{ status: number; body: string }>((resolve, reject) => {
    request(url, { method, agent, headers: { authorization: `Bearer ${token}` } }, (reply) =>
      text(reply).then((content) => resolve({ status: reply.statusCode as number, body: content }), reject),
    )
      .on("error", reject)
      .end(JSON.stringify(body));
  }).catch(() => ({ status: 599, body: "" }));
}

const sources = (count: number): object[] =>
  Array.from({ length: count }, () => ({ source_id: crypto.randomUUID(), content: words(30) }));

async function fill({ urls, tokens }: Target): Promise<void> {
  let next = 0;
  const filler = async (token: string): Promise<void> => {
    while (next < SCOPES) {
      const body = { scope_id: `scope-${next++}`, sources: sources(SOURCES_PER_SCOPE) };
      const reply = await send(`${urls[next % urls.length]}/api/sources`, token, "POST", body);
      if (reply.status !== 200) throw new Error(`filling failed with ${reply.status}: ${reply.body}`);
    }
  };
  await Promise.all(tokens.map(filler));
}

/** Of ten requests, six recall, two capture, one saves, and one revises a topic that all clients contend for. */
function nextRequest(): [path: string, body: object] {
  const scope_id = `scope-${random(SCOPES)}`;
  const draw = random(10);
  if (draw < 6) return [draw < 3 ? "/api/recall" : "/api/context", { scope_id, query: words(6) }];
  if (draw < 8) return ["/api/sources", { scope_id, sources: sources(1) }];
  const memory = { title: words(4), content: words(30) };
  return ["/api/observations", draw < 9 ? { scope_id, ...memory } : { ...HOT_TOPIC, ...memory }];
}

async function measure(name: string, { urls, tokens }: Target): Promise<void> {
  const times: number[] = [];
  const uncontended: number[] = [];
  const failures = { "4xx": 0, "5xx": 0 };
  const start = performance.now();
  const client = async (token: string): Promise<void> => {
    while (performance.now() - start < SECONDS * 1000) {
      const [path, body] = nextRequest();
      const sent = performance.now();
      const { status } = await send(urls[random(urls.length)] + path, token, "POST", body);
      const ms = performance.now() - sent;
      times.push(ms);
      if (!("topic_key" in body)) uncontended.push(ms);
      if (status >= 400) failures[status >= 500 ? "5xx" : "4xx"]++;
    }
  };
  await Promise.all(tokens.map(client));
  const rate = Math.round(times.length / ((performance.now() - start) / 1000));
  const at = (share: number, among = times): number =>
    Math.round(among.toSorted((a, b) => a - b)[Math.floor(share * among.length)] as number);
  console.log(
    `${name}: ${times.length} requests, ${rate}/s, p50 ${at(0.5)} ms, p95 ${at(0.95)} ms ` +
      `(${at(0.95, uncontended)} ms without the contended topic), ` +
      `${failures["4xx"]} 4xx, ${failures["5xx"]} 5xx (load average ${loadavg()[0]?.toFixed(1)})`,
  );
  if (failures["4xx"] + failures["5xx"] > 0) process.exitCode = 1;
}

async function onSqlite(env: NodeJS.ProcessEnv): Promise<void> {
  const { url } = await ensureRuntime({ ...env, CORTEX_HTTP_PORT: "0", CORTEX_HTTP_TOKEN: "bench" });
  try {
    const target = { urls: [url], tokens: Array(CLIENTS).fill("bench") };
    await fill(target);
    await measure("local runtime, SQLite", target);
  } finally {
    await stopRuntime(resolvePaths(env));
  }
}

async function onPostgres(env: NodeJS.ProcessEnv, url: string, count: number): Promise<void> {
  const database = await openPostgres(url);
  const made = await Promise.all(
    Array.from({ length: CLIENTS }, () =>
      createToken(database.pool, { tenant: "bench", scopes: ["*"], role: "write" }),
    ),
  );
  const replicas = await Promise.all(
    Array.from({ length: count }, () => startReplica({ ...env, CORTEX_DATABASE_URL: url }, { keepLog: false })),
  );
  try {
    const target = { urls: replicas.map((replica) => replica.url), tokens: made.map(({ token }) => token) };
    await fill(target);
    await measure(`PostgreSQL, replicas: ${count}`, target);
  } finally {
    await Promise.all([database.close(), ...replicas.map((replica) => replica.stop())]);
  }
}

console.log(`${CLIENTS} clients, ${SCOPES} scopes, ${SECONDS} s each; ${cpus().length} x ${cpus()[0]?.model}`);
const cluster = await startCluster({ durable: true });
const home = mkdtempSync(join(tmpdir(), "cortex-bench-"));
try {
  const env = { HOME: home, CORTEX_HOME: home };
  await onSqlite(env);
  for (const count of [1, 2]) await onPostgres(env, await cluster.createDatabase(), count);
} finally {
  agent.destroy();
  await cluster.remove();
  rmSync(home, { recursive: true, force: true });
}
