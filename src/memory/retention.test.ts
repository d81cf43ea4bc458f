import { expect, test, vi } from "vitest";
import { tempCortex, tempHome } from "../../test/support/home.js";
import { startLocalServer } from "../http/local-server.js";
import { openCortex } from "../runtime/cortex.js";
import { appendTraces, tracedSessions } from "../store/hook-traces.js";
import { propose } from "./candidates.js";
import { saveHandoff } from "./handoffs.js";
import { saveMemory } from "./memories.js";
import { prune } from "./retention.js";
import { appendSources, listSources } from "./sources.js";

const daysAgo = (days) => new Date(Date.now() - days * 86_400_000).toISOString();
const source = (source_id, days) => ({ source_id, content: `pelican ${source_id}`, occurred_at: daysAgo(days) });
const kept = async (ledger) => (await listSources(ledger, "app", { limit: 100 })).map((row) => row.source_id).sort();

async function trace(ledger, ...ages) {
  const rows = ages.map((days) => ({ session_id: `${days}`, scope_id: "app", created_at: daysAgo(days), trace: "{}" }));
  await ledger.store.write((db) => appendTraces(db, rows, 100));
}
const traced = async (ledger) => (await ledger.store.read(tracedSessions)).map((row) => row.session_id).sort();

test("old sources leave the log and the index; cited ones and memories stay; a team is not told", async () => {
  const { ledger, recall } = await tempCortex();
  const old = Array.from({ length: 1100 }, (_, index) => source(`old${index}`, 31));
  const cited = ["by-memory", "by-handoff", "by-rule"].map((id) => source(id, 400));
  await appendSources(ledger, "app", [...cited, source("young", 29), ...old]);
  await saveMemory(ledger, "app", { title: "Birds", content: "A heron", evidence: ["by-memory"] });
  await saveHandoff(ledger, "app", { objective: "Count", progress: ["Counted @ by-handoff"] });
  await propose(ledger, "app", { kind: "rule", command: "npm", reason: "Use pnpm", evidence: ["by-rule"] });
  const changes = () => ledger.store.read((db) => db.selectFrom("changes").selectAll().execute());
  const before = await changes();
  const settings = { source_days: 30, trace_days: 0 };

  expect(await prune(ledger, settings, { dryRun: true })).toEqual({ sources: 1100, cited: 3, traces: 0 });
  expect(await prune(ledger, settings)).toEqual({ sources: 1100, cited: 3, traces: 0 });
  expect(await kept(ledger)).toEqual(["by-handoff", "by-memory", "by-rule", "young"]);
  const found = async (query) => (await recall.search(ledger, { scope_id: "app", query })).hits;
  expect(await found("pelican")).toHaveLength(4);
  expect(await found("heron")).toHaveLength(1);
  expect(await changes()).toEqual(before);
});

test.for([
  [{ source_days: 0, trace_days: 0 }, ["1", "10", "40"]],
  [{ source_days: 0, trace_days: 30 }, ["1", "10"]],
  [{ source_days: 5, trace_days: 30 }, ["1"]],
  [{ source_days: 5, trace_days: 0 }, ["1"]],
])("with %j the traces of days %j stay", async ([settings, days]) => {
  const { ledger } = await tempCortex();
  await trace(ledger, 1, 10, 40);
  await prune(ledger, settings);
  expect(await traced(ledger)).toEqual(days);
});

test("by default no source is deleted", async () => {
  const { ledger, config } = await tempCortex();
  await appendSources(ledger, "app", [source("ancient", 5000)]);
  await prune(ledger, config.retention);
  expect(await kept(ledger)).toEqual(["ancient"]);
});

test("the runtime applies the settings when it starts", async ({ onTestFinished }) => {
  const { env } = tempHome({ retention: { source_days: 7 } });
  const { ledger, close } = await openCortex(env);
  onTestFinished(close);
  await appendSources(ledger, "app", [source("old", 8), source("young", 6)]);
  const server = await startLocalServer(env, {});
  onTestFinished(() => server.close());
  await vi.waitFor(async () => expect(await kept(ledger)).toEqual(["young"]), { timeout: 30_000 });
});
