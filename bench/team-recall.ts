// Recall of the built server on PostgreSQL and SQLite, on LoCoMo (Maharana et al., snap-research/locomo, CC BY-NC 4.0).
// Usage: npx tsx bench/team-recall.ts locomo.json; with CORTEX_MODEL_DIR holding a model, recall is hybrid.
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { startCluster } from "../e2e/postgres/cluster.js";
import { startReplica } from "../e2e/postgres/replica.js";
import { resolvePaths } from "../src/config/paths.js";
import type { NewSource } from "../src/memory/sources.js";
import type { SearchResult } from "../src/recall/types.js";
import { ensureRuntime, stopRuntime } from "../src/runtime/control.js";
import { createToken } from "../src/runtime/team/tokens.js";
import { openPostgres } from "../src/store/postgres/store.js";

const MAX_GAP = 0.03;
const INDEXING_LIMIT_MS = 10 * 60 * 1000;

interface Sample {
  conversation: Record<string, string | { dia_id: string; speaker: string; text: string; blip_caption?: string }[]>;
  qa: { question: string; evidence: string[]; category: number }[];
}

function sourcesOf({ conversation }: Sample): NewSource[] {
  return Object.entries(conversation).flatMap(([session_id, turns]) => {
    if (!Array.isArray(turns)) return [];
    const [time, day] = String(conversation[`${session_id}_date_time`]).split(" on ");
    return turns.map(({ dia_id, speaker, text, blip_caption }) => ({
      source_id: dia_id,
      content: blip_caption ? `${text} [${blip_caption}]` : text,
      session_id,
      author: speaker,
      occurred_at: new Date(`${day} ${time} UTC`).toISOString(),
    }));
  });
}

const [file] = process.argv.slice(2);
if (!file) throw new Error("usage: npx tsx bench/team-recall.ts locomo.json");
const samples: Sample[] = JSON.parse(readFileSync(file, "utf8"));
const home = mkdtempSync(join(tmpdir(), "cortex-bench-"));
const env = { HOME: home, CORTEX_HOME: home, CORTEX_MODEL_DIR: process.env.CORTEX_MODEL_DIR };

async function recallAtTen(name: string, url: string, token: string): Promise<number> {
  async function call<T>(path: string, body?: object): Promise<T> {
    const headers = { authorization: `Bearer ${token}` };
    const reply = await fetch(url + path, { method: body ? "POST" : "GET", headers, body: JSON.stringify(body) });
    if (!reply.ok) throw new Error(`${path}: ${await reply.text()}`);
    return (await reply.json()) as T;
  }
  const shares: number[] = [];
  const modes = new Set<string>();
  const deadline = Date.now() + INDEXING_LIMIT_MS;
  for (const [index, sample] of samples.entries()) {
    const [scope_id, sources] = [`conversation-${index}`, sourcesOf(sample)];
    await call("/api/sources", { scope_id, sources });
    while ((await call<{ pending_index: number }>(`/api/stats?scope_id=${scope_id}`)).pending_index > 0) {
      if (Date.now() > deadline) throw new Error("indexing did not finish");
      await sleep(500);
    }
    for (const { question, evidence, category } of sample.qa) {
      const wanted = sources.filter(({ source_id }) => evidence.includes(source_id));
      if (category > 4 || wanted.length === 0) continue;
      const { hits, mode } = await call<SearchResult>("/api/recall", { scope_id, query: question, limit: 10 });
      modes.add(mode);
      shares.push(hits.filter((hit) => evidence.includes(hit.source_id ?? "")).length / wanted.length);
    }
  }
  const mean = shares.reduce((sum, share) => sum + share, 0) / shares.length;
  const hit = shares.filter(Boolean).length / shares.length;
  console.log(
    `${name}, ${[...modes]}: hit@10 ${hit.toFixed(3)}, recall@10 ${mean.toFixed(3)}, ${shares.length} questions`,
  );
  return mean;
}

async function onSqlite(): Promise<number> {
  const { url } = await ensureRuntime({ ...env, CORTEX_HTTP_PORT: "0", CORTEX_HTTP_TOKEN: "bench" });
  return recallAtTen("SQLite", url, "bench").finally(() => stopRuntime(resolvePaths(env)));
}

async function onPostgres(url: string): Promise<number> {
  const database = await openPostgres(url);
  const { token } = await createToken(database.pool, { tenant: "bench", scopes: ["*"], role: "write" });
  await database.close();
  const replica = await startReplica({ ...env, CORTEX_DATABASE_URL: url }, { keepLog: false });
  return recallAtTen("PostgreSQL", replica.url, token).finally(() => replica.stop());
}

const cluster = await startCluster();
try {
  const baseline = await onSqlite();
  if (baseline - (await onPostgres(await cluster.createDatabase())) > MAX_GAP) process.exitCode = 1;
} finally {
  await cluster.remove();
  rmSync(home, { recursive: true, force: true });
}
