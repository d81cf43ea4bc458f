// The built Cortex in a throw-away home, reached only through its HTTP API.
import { execFile, execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { mkdtempSync, readdirSync, rmSync, statSync } from "node:fs";
import { Agent, request } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { startReplica } from "../../e2e/postgres/replica.js";
import { ENTRY } from "../../src/config/package.js";
import { resolvePaths } from "../../src/config/paths.js";
import { createToken } from "../../src/memory/tokens.js";
import type { ContextResult, SearchResult } from "../../src/recall/types.js";
import { ensureRuntime, stopRuntime } from "../../src/runtime/control.js";
import { openPostgres } from "../../src/store/postgres/store.js";
import type { Source } from "./data.js";

const PAGE = 100;

export interface ServerOptions {
  /** Holds a pulled model. Without it the server is in keyword mode. */
  modelDir?: string;
  databaseUrl?: string;
}

export interface Retriever {
  /** Returns when the sources can be found by keyword. */
  add(scope: string, sources: readonly Source[]): Promise<void>;
  /** Returns when they are in every index. */
  indexed(scope: string): Promise<void>;
  search(scope: string, query: string): Promise<{ hits: { source_id?: string }[] }>;
}

export interface Server extends Retriever {
  /** The SQLite file, unless this is the team server. */
  database?: string;
  /** Runs `cortex import` on a folder of transcripts. Not on the team server. */
  import(scope: string, folder: string): Promise<void>;
  /** The scope's sources without its actions. */
  conversation(scope: string): Promise<Source[]>;
  search(scope: string, query: string, limit?: number): Promise<SearchResult>;
  context(scope: string, query: string): Promise<ContextResult>;
  /** On SQLite: the resident memory of the runtime with its model's process, and the size of the database. */
  footprint(): { memoryMb: number; diskBytes: number } | undefined;
}

async function teamToken(databaseUrl: string): Promise<string> {
  const database = await openPostgres(databaseUrl);
  const grant = { tenant: `bench-${randomUUID()}`, scopes: ["*"], role: "write" as const };
  return (await createToken(database.pool, grant).finally(() => database.close())).token;
}

function residentMb(pid: number): number {
  const rows = execFileSync("ps", ["-A", "-o", "pid=,ppid=,rss="], { encoding: "utf8" }).trim().split("\n");
  const own = rows
    .map((row) => row.trim().split(/\s+/).map(Number))
    .filter(([id, parent]) => id === pid || parent === pid);
  return own.reduce((sum, [, , kilobytes = 0]) => sum + kilobytes / 1024, 0);
}

export async function withServer(
  { modelDir, databaseUrl }: ServerOptions,
  use: (server: Server) => Promise<void>,
): Promise<void> {
  const home = mkdtempSync(join(tmpdir(), "cortex-bench-"));
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    CORTEX_HOME: home,
    CORTEX_HTTP_PORT: "0",
    ...(modelDir && { CORTEX_MODEL_DIR: modelDir }),
  };
  const token = databaseUrl ? await teamToken(databaseUrl) : randomUUID();
  const replica = databaseUrl
    ? await startReplica({ ...env, CORTEX_DATABASE_URL: databaseUrl }, { keepLog: false })
    : undefined;
  const local = replica ? undefined : await ensureRuntime({ ...env, CORTEX_HTTP_TOKEN: token });
  const agent = new Agent({ keepAlive: true, timeout: 2000 });

  async function call<T>(path: string, body?: object): Promise<T> {
    const options = { method: body ? "POST" : "GET", agent, headers: { authorization: `Bearer ${token}` } };
    const { status, content } = await new Promise<{ status: number; content: string }>((resolve, reject) => {
      request(`${(replica ?? local)?.url}${path}`, options, (reply) =>
        text(reply).then((content) => resolve({ status: reply.statusCode ?? 0, content }), reject),
      )
        .on("error", reject)
        .end(JSON.stringify(body));
    });
    if (status === 429) return sleep(1000).then(() => call(path, body));
    if (status >= 300) throw new Error(`${path} answered ${status}: ${content}`);
    return JSON.parse(content);
  }

  try {
    const { mode } = await call<SearchResult>("/api/recall", {
      scope_id: "none",
      query: "which mode is this server in",
    });
    if (modelDir && mode !== "hybrid") throw new Error(`no working model in ${modelDir}; run "cortex model pull"`);
    await use({
      database: local && resolvePaths(env).database,
      async add(scope_id, sources) {
        for (let start = 0; start < sources.length; start += 1000) {
          await call("/api/sources", { scope_id, sources: sources.slice(start, start + 1000) });
        }
      },
      async indexed(scope) {
        const path = `/api/stats?scope_id=${encodeURIComponent(scope)}`;
        while ((await call<{ pending_index: number }>(path)).pending_index > 0) await sleep(100);
      },
      async import(scope, folder) {
        const options = { env: { ...env, CORTEX_HTTP_TOKEN: token }, cwd: home };
        await promisify(execFile)(process.execPath, [ENTRY, "import", folder, "--scope", scope], options);
      },
      async conversation(scope) {
        const sources: Source[] = [];
        for (let more = true; more; ) {
          const query = new URLSearchParams({ scope_id: scope, limit: `${PAGE}`, offset: `${sources.length}` });
          const page = await call<Source[]>(`/api/sources?${query}`);
          sources.push(...page);
          more = page.length === PAGE;
        }
        return sources.filter(({ author }) => author !== "tool");
      },
      search: (scope_id, query, limit = 10) => call("/api/recall", { scope_id, query, limit }),
      context: (scope_id, query) => call("/api/context", { scope_id, query }),
      footprint() {
        const files = readdirSync(home).filter((name) => name.startsWith("cortex.db"));
        const diskBytes = files.reduce((sum, name) => sum + statSync(join(home, name)).size, 0);
        return local && { memoryMb: residentMb(Number(local.record.pid)), diskBytes };
      },
    });
  } finally {
    agent.destroy();
    await (replica ? replica.stop() : stopRuntime(resolvePaths(env)));
    rmSync(home, { recursive: true, force: true });
  }
}
