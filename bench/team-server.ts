// 50 clients across 1,000 scopes, on one and on two replicas of the built server, beside the local runtime on SQLite.
// Usage: npx tsx bench/team-server.ts [SECONDS [REPLICAS...]]; PostgreSQL is found as in e2e/postgres.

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
const REPLICAS = process.argv.length > 3 ? process.argv.slice(3).map(Number) : [1, 2];
/** The servers take turns, so that a change in the machine's load falls on all of them. */
const ROUNDS = 5;

interface Target {
  name: string;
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

/** Of ten requests, six recall, two capture, one saves, and one revises a topic: all the same one, or any scope's. */
function nextRequest(contended: boolean): [path: string, body: object] {
  const scope_id = `scope-${random(SCOPES)}`;
  const draw = random(10);
  if (draw < 6) return [draw < 3 ? "/api/recall" : "/api/context", { scope_id, query: words(6) }];
  if (draw < 8) return ["/api/sources", { scope_id, sources: sources(1) }];
  const memory = { title: words(4), content: words(30) };
  return [
    "/api/observations",
    draw < 9 ? { scope_id, ...memory } : { ...HOT_TOPIC, ...(!contended && { scope_id }), ...memory },
  ];
}

interface Run {
  target: Target;
  contended: boolean;
  seconds: number;
  times: number[];
  /** Of the requests that do not revise a topic. */
  others: number[];
  failures: number;
}

const newRun = (target: Target, contended: boolean): Run => ({
  target,
  contended,
  seconds: 0,
  times: [],
  others: [],
  failures: 0,
});

async function measure(run: Run, seconds: number): Promise<void> {
  const { urls, tokens } = run.target;
  const start = performance.now();
  const client = async (token: string): Promise<void> => {
    while (performance.now() - start < seconds * 1000) {
      const [path, body] = nextRequest(run.contended);
      const sent = performance.now();
      const { status } = await send(urls[random(urls.length)] + path, token, "POST", body);
      const ms = performance.now() - sent;
      run.times.push(ms);
      if (!("topic_key" in body)) run.others.push(ms);
      if (status >= 400) run.failures++;
    }
  };
  await Promise.all(tokens.map(client));
  run.seconds += (performance.now() - start) / 1000;
}

const rateOf = ({ times, seconds }: Run): number => times.length / seconds;
const at = (share: number, times: number[]): number =>
  Math.round(times.toSorted((a, b) => a - b)[Math.floor(share * times.length)] as number);

function report(hot: Run, calm: Run, baseline: Run): void {
  const [beside, alone] = [at(0.95, hot.others), at(0.95, calm.others)];
  console.log(
    `${hot.target.name}: ${Math.round(rateOf(hot))}/s (${(rateOf(hot) / rateOf(baseline)).toFixed(2)} of SQLite), ` +
      `p50 ${at(0.5, hot.times)} ms, p95 ${at(0.95, hot.times)} ms; other scopes' p95 ${beside} ms, ` +
      `${(beside / alone).toFixed(2)} of ${alone} ms with no contention (then ${Math.round(rateOf(calm))}/s); ` +
      `${hot.failures + calm.failures} failed`,
  );
  if (hot.failures + calm.failures > 0) process.exitCode = 1;
}

const stops: (() => Promise<unknown>)[] = [];

async function onSqlite(env: NodeJS.ProcessEnv): Promise<Target> {
  const { url } = await ensureRuntime({ ...env, CORTEX_HTTP_PORT: "0", CORTEX_HTTP_TOKEN: "bench" });
  stops.push(() => stopRuntime(resolvePaths(env)));
  return { name: "local runtime, SQLite", urls: [url], tokens: Array(CLIENTS).fill("bench") };
}

async function onPostgres(env: NodeJS.ProcessEnv, url: string, count: number): Promise<Target> {
  const { pool, close } = await openPostgres(url);
  const made = await Promise.all(
    Array.from({ length: CLIENTS }, () => createToken(pool, { tenant: "bench", scopes: ["*"], role: "write" })),
  ).finally(close);
  const replicas = await Promise.all(
    Array.from({ length: count }, () => startReplica({ ...env, CORTEX_DATABASE_URL: url }, { keepLog: false })),
  );
  stops.push(...replicas.map((replica) => replica.stop));
  const urls = replicas.map((replica) => replica.url);
  return { name: `PostgreSQL, replicas: ${count}`, urls, tokens: made.map(({ token }) => token) };
}

console.log(`${CLIENTS} clients, ${SCOPES} scopes, ${SECONDS} s each; ${cpus().length} x ${cpus()[0]?.model}`);
const cluster = await startCluster({ durable: true });
const home = mkdtempSync(join(tmpdir(), "cortex-bench-"));
try {
  const env = { HOME: home, CORTEX_HOME: home };
  const targets = [await onSqlite(env)];
  for (const count of REPLICAS) targets.push(await onPostgres(env, await cluster.createDatabase(), count));
  for (const target of targets) {
    await fill(target);
    await measure(newRun(target, false), SECONDS / ROUNDS);
  }
  const runs = targets.map((target): [Run, Run] => [newRun(target, true), newRun(target, false)]);
  for (let round = 0; round < ROUNDS; round++) for (const run of runs.flat()) await measure(run, SECONDS / ROUNDS);
  for (const [hot, calm] of runs) report(hot, calm, runs[0]?.[0] as Run);
  console.log(`load average ${loadavg()[0]?.toFixed(1)}`);
} finally {
  agent.destroy();
  await Promise.all(stops.map((stop) => stop()));
  await cluster.remove();
  rmSync(home, { recursive: true, force: true });
}
