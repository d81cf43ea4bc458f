// Times the purge of one source, one memory and one session in a database of SOURCES sources, and of ten times as
// many, with a tenth as many memories. Each purge is a request to a running runtime. BASELINE is another built checkout.
// Usage: npm run build && npx tsx bench/purge.ts [SOURCES=10000] [BASELINE]

import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, realpathSync, rmSync, statSync } from "node:fs";
import { loadavg, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { PACKAGE_ROOT } from "../src/config/package.js";
import { resolvePaths } from "../src/config/paths.js";
import { readRuntimeRecord } from "../src/plugin-kit/record.js";
import { median } from "./support/statistics.js";

const [small = "10000", baseline] = process.argv.slice(2);
const ROUNDS = 5;
const SESSION_SOURCES = 20;
const scope_id = "bench";

let state = 7;
const draw = (): number => {
  state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
  return state / 2 ** 32;
};
/** From a vocabulary of 50,000 with Zipf's frequencies. */
const words = (count: number): string =>
  Array.from({ length: count }, () => `w${Math.floor(50_000 ** draw()).toString(36)}x`).join(" ");

type Call = <Reply>(method: string, path: string, body?: object) => Promise<Reply>;

async function serve(checkout: string, home: string): Promise<{ child: ChildProcess; call: Call }> {
  const { bin } = JSON.parse(readFileSync(join(checkout, "package.json"), "utf8"));
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    CORTEX_HOME: home,
    CORTEX_HTTP_PORT: "0",
    CORTEX_HTTP_TOKEN: "t".repeat(32),
  };
  const child = spawn(process.execPath, [join(checkout, bin.cortex), "serve"], { env, cwd: home, stdio: "ignore" });
  const paths = resolvePaths(env);
  while (!readRuntimeRecord(paths) && child.exitCode === null) await sleep(50);
  const url = `http://127.0.0.1:${readRuntimeRecord(paths)?.port}`;
  const headers = { authorization: `Bearer ${env.CORTEX_HTTP_TOKEN}`, "content-type": "application/json" };
  const call: Call = async (method, path, body) => {
    const response = await fetch(`${url}${path}`, { method, headers, body: JSON.stringify(body) });
    if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
    return response.json() as never;
  };
  return { child, call };
}

async function fill(call: Call, from: number, to: number): Promise<void> {
  for (let start = from; start < to; start += 500) {
    const ids = Array.from({ length: Math.min(500, to - start) }, (_, at) => start + at);
    const sources = ids.map((id) => ({
      source_id: `${id}`,
      session_id: `session-${Math.floor(id / SESSION_SOURCES)}`,
      content: words(60),
    }));
    await call("POST", "/api/sources", { scope_id, sources });
    const observations = ids
      .filter((id) => id % 10 === 0)
      .map(() => ({ project: scope_id, title: words(5), content: words(60) }));
    await call("POST", "/api/import", { version: "0.1.0", sessions: [], prompts: [], observations });
  }
}

/** The median time of each kind of purge, of rows spread over those added since `from`. */
async function purges(call: Call, from: number, to: number): Promise<Record<string, number>> {
  const times: Record<string, number[]> = { source: [], memory: [], session: [] };
  // The first round starts the runtime's child, and is not counted.
  for (let round = 0; round <= ROUNDS; round++) {
    const id = from + Math.floor(((to - from) * (round + 0.5)) / (ROUNDS + 2));
    const paths = {
      source: `/api/sources/${id}/purge`,
      memory: `/api/observations/${Math.floor(id / 10)}/purge`,
      session: `/api/sessions/session-${Math.floor(id / SESSION_SOURCES) + 2}/purge`,
    };
    for (const [kind, path] of Object.entries(paths)) {
      const start = performance.now();
      await call("POST", path, { scope_id });
      if (round > 0) times[kind]?.push(performance.now() - start);
    }
  }
  return Object.fromEntries(Object.entries(times).map(([kind, all]) => [kind, Math.round(median(all))]));
}

const rows = [];
for (const [name, checkout] of Object.entries({
  this: PACKAGE_ROOT,
  ...(baseline && { baseline: resolve(baseline) }),
})) {
  const home = realpathSync(mkdtempSync(join(tmpdir(), "cortex-bench-")));
  const { child, call } = await serve(checkout, home);
  try {
    state = 7;
    let stored = 0;
    for (const sources of [Number(small), 10 * Number(small)]) {
      await fill(call, stored, sources);
      const times = await purges(call, stored, sources);
      rows.push({ name, sources, MB: Math.round(statSync(join(home, "cortex.db")).size / 1e6), ...times });
      stored = sources;
    }
  } finally {
    child.kill();
    await once(child, "exit");
    rmSync(home, { recursive: true, force: true });
  }
}
console.log(`Median milliseconds of ${ROUNDS} purges; load ${loadavg()[0]?.toFixed(1)}`);
console.table(rows);
