// What sync costs as the data grows, with the built server on PostgreSQL and the built command, on loopback.
// Usage: npx tsx bench/sync.ts [ROWS]; the default is 100,000. PostgreSQL is found as in e2e/postgres.

import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { cpus, loadavg, tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { query, startCluster } from "../e2e/postgres/cluster.js";
import { startReplica } from "../e2e/postgres/replica.js";
import { ENTRY } from "../src/config/package.js";
import { MEMORIES } from "../src/memory/kinds/memory.js";
import { saveMemory } from "../src/memory/memories.js";
import { replicate } from "../src/memory/revisions.js";
import { createToken } from "../src/memory/tokens.js";
import { BLANK_STATE } from "../src/model/memory.js";
import { httpRemote, type Remote } from "../src/replication/sync/remote.js";
import { sync } from "../src/replication/sync/sync.js";
import { type Cortex, openCortex } from "../src/runtime/cortex.js";
import { openPostgres } from "../src/store/postgres/store.js";
import { seeded } from "./support/random.js";
import { median } from "./support/statistics.js";

const SIZES = [1000, Number(process.argv[2] ?? 100_000)];
const SCOPE = "team/app";
const ROUNDS = 21;
const CHANGES = 10;
/** A first sync that held its rows in memory would not finish under this. */
const HEAP_MB = 96;
const MAX_RATIO = 1.5;

const random = seeded(7438).below;
const words = (count: number): string =>
  Array.from({ length: count }, () => `word${random(1 + random(5000))}`).join(" ");

function report(line: string, met: boolean): void {
  console.log(`${line}${met ? "" : "  MISSED"} (load average ${loadavg()[0]?.toFixed(1)})`);
  if (!met) process.exitCode = 1;
}

async function fill(env: NodeJS.ProcessEnv, rows: number): Promise<void> {
  const cortex = await openCortex(env);
  const created_at = new Date().toISOString();
  for (let done = 0; done < rows; done += 1000) {
    const revisions = Array.from({ length: Math.min(1000, rows - done) }, () => ({
      of: { uuid: randomUUID(), session_id: "", created_at },
      ...{ uuid: randomUUID(), revision: 1, parent_uuid: null, settles: null, reason: "create", created_at },
      state: JSON.stringify({ ...BLANK_STATE, title: words(5), content: words(60) }),
    }));
    await cortex.ledger.write(SCOPE, (write) => replicate(write, MEMORIES, revisions));
  }
  await cortex.close();
}

const PEAK = 'data:text/javascript,process.on("exit",()=>console.error("peak",process.resourceUsage().maxRSS))';

async function firstSync(env: NodeJS.ProcessEnv, direction: "pushed" | "pulled", rows: number): Promise<void> {
  const started = performance.now();
  const args = [`--max-old-space-size=${HEAP_MB}`, "--import", PEAK, ENTRY, "sync", "--json"];
  const { stdout, stderr } = await promisify(execFile)(process.execPath, args, { env });
  const seconds = ((performance.now() - started) / 1000).toFixed(1);
  const megabytes = Math.round(Number(/peak (\d+)/.exec(stderr)?.[1]) / 1024);
  const moved = JSON.parse(stdout)[direction];
  report(
    `first sync: ${direction} ${moved} rows in ${seconds} s, peak RSS ${megabytes} MB; target: all, in a ${HEAP_MB} MB heap`,
    moved === rows,
  );
}

interface Cost {
  requests: number;
  bytes: number;
  ms: number;
}

async function costOf({ ledger }: Cortex, remote: Remote): Promise<Cost> {
  const cost = { requests: 0, bytes: 0, ms: -performance.now() };
  const counted =
    <Request, Reply>(call: (request: Request) => Promise<Reply>) =>
    async (request: Request): Promise<Reply> => {
      const reply = await call(request);
      cost.requests++;
      cost.bytes += JSON.stringify([request, reply]).length;
      return reply;
    };
  await sync(
    ledger,
    { ...remote, pull: counted(remote.pull), push: counted(remote.push) },
    { scopes: [SCOPE], sources: false },
  );
  return { ...cost, ms: cost.ms + performance.now() };
}

const cluster = await startCluster({ durable: true });
const folder = mkdtempSync(join(tmpdir(), "cortex-bench-"));
const closers: (() => Promise<unknown>)[] = [];

/** A server of its own and two laptops, which have each made their first sync. */
async function teamWith(rows: number) {
  const homeOf = (name: string) => ({ HOME: folder, CORTEX_HOME: join(folder, `${name}-${rows}`) });
  const url = await cluster.createDatabase();
  const database = await openPostgres(url);
  const { token } = await createToken(database.pool, { tenant: "bench", scopes: ["*"], role: "write" });
  await database.close();
  const limited = { ...homeOf("server"), CORTEX_DATABASE_URL: url, NODE_OPTIONS: `--max-old-space-size=${HEAP_MB}` };
  const server = await startReplica(limited, { keepLog: false });
  closers.push(server.stop);
  const settings = { CORTEX_SYNC_URL: server.url, CORTEX_SYNC_TOKEN: token, CORTEX_SYNC_SCOPES: SCOPE };
  await fill(homeOf("a"), rows);
  await firstSync({ ...homeOf("a"), ...settings }, "pushed", rows);
  await firstSync({ ...homeOf("b"), ...settings }, "pulled", rows);
  const resident = /^process_resident_memory_bytes (\d+)/m.exec(await (await fetch(`${server.url}/metrics`)).text());
  console.log(
    `  the server's RSS afterwards, under the same heap limit: ${Math.round(Number(resident?.[1]) / 2 ** 20)} MB`,
  );
  // So that a checkpoint of the bulk load does not fall into the timed rounds.
  await query(url, "checkpoint");
  const [a, b] = [await openCortex(homeOf("a")), await openCortex(homeOf("b"))];
  closers.push(a.close, b.close);
  const costs = { idle: [] as Cost[], push: [] as Cost[], pull: [] as Cost[] };
  return { rows, a, b, remote: httpRemote({ url: server.url, token }), costs };
}

console.log(`memories of about 500 bytes in one scope; ${cpus().length} x ${cpus()[0]?.model}`);
try {
  const teams = [];
  for (const rows of SIZES) teams.push(await teamWith(rows));
  // The sizes take turns, so that other load on the machine falls on both alike.
  for (let round = 0; round < ROUNDS; round++) {
    for (const { a, b, remote, costs } of teams) {
      for (let change = 0; change < CHANGES; change++) {
        await saveMemory(a.ledger, SCOPE, {
          title: words(5),
          content: words(60),
          topic_key: change % 2 ? `topic-${change}` : "",
        });
      }
      costs.push.push(await costOf(a, remote));
      costs.pull.push(await costOf(b, remote));
      costs.idle.push(await costOf(b, remote));
    }
  }
  for (const [kind, name] of [
    ["idle", "idle sync"],
    ["push", `push of ${CHANGES} changes`],
    ["pull", `pull of ${CHANGES} changes`],
  ] as const) {
    const [small, large] = teams.map(({ rows, costs }) => {
      const [bytes, ms] = [median(costs[kind].map((cost) => cost.bytes)), median(costs[kind].map((cost) => cost.ms))];
      const requests = Math.max(...costs[kind].map((cost) => cost.requests));
      return { requests, ms, text: `${rows} rows: ${requests} requests, ${bytes} bytes, ${ms.toFixed(1)} ms` };
    });
    if (!small || !large) continue;
    const same = large.requests === (kind === "idle" ? 1 : small.requests) && large.ms <= small.ms * MAX_RATIO;
    const target = `${kind === "idle" ? "one request" : "the same requests"}, at most ${MAX_RATIO} times the time`;
    report(`${name}, median of ${ROUNDS}: ${small.text}; ${large.text}; target: ${target}`, same);
  }
} finally {
  for (const close of closers.reverse()) await close();
  await cluster.remove();
  rmSync(folder, { recursive: true, force: true });
}
