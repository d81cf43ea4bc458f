import { expect, test, vi } from "vitest";
import { hookRig } from "../../test/support/hooks.js";
import { memoryHooks } from "../features/memory/index.js";
import { readActivity } from "../memory/activity.js";
import { saveHandoff } from "../memory/handoffs.js";
import { saveMemory, updateMemory } from "../memory/memories.js";
import { purgeMemory, purgeScope } from "../memory/purge.js";
import { readTurnsWithReasons } from "./blocks.js";
import { readTraces } from "./trace.js";

const guard = {
  name: "no",
  tier: "core",
  summary: "",
  on: { PreToolUse: () => ({ type: "block", reason: "Not here." }) },
};
const call = { id: "1", name: "Bash", args: {}, kind: "shell", command: "npm i" };
const ASK = { text: "How does the invoice exporter round currency amounts?" };

async function withMemory(config = {}) {
  const rig = await hookRig([...memoryHooks, guard], { config: { capture: { prompts: false }, ...config } });
  const { ledger } = rig.cortex;
  const content = "The invoice exporter rounds currency amounts half to even.";
  return { ...rig, ledger, memory: await saveMemory(ledger, rig.scopeId, { title: "Rounding", content }) };
}

test("the user sees the ids of what was delivered, and nothing when nothing was", async () => {
  const { send } = await withMemory();
  expect((await send("Message", ASK)).notify).toEqual(["Cortex: recalled #1"]);
  expect(await send("Message", ASK)).toEqual({});
});

test("a trace keeps the revision that was given, and reads its text until that is purged", async () => {
  const { send, settle, ledger, memory } = await withMemory();
  await send("Message", ASK);
  await settle();
  await updateMemory(ledger, memory, { content: "It truncates." });
  const given = { kind: "memory", id: 1, revision: 1 };
  expect((await readTraces(ledger, "s1", 9))[0].given).toEqual([
    { ...given, text: expect.stringContaining("to even") },
  ]);
  const rows = await ledger.store.read((db) => db.selectFrom("hook_traces").select("trace").execute());
  expect(JSON.stringify(rows)).not.toContain("to even");
  await purgeMemory(ledger, memory);
  expect((await readTurnsWithReasons(ledger, "s1"))[0].given).toEqual([{ ...given, text: null }]);
});

test.each([0, 1])("counts are whole when %i traces are kept", async (max_events) => {
  const { send, settle, ledger, scopeId } = await withMemory({ traces: { max_events } });
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() - 40 * 86_400_000 });
  await send("Message", ASK, { id: "old" }).finally(() => vi.useRealTimers());
  const { inject } = await send("Message", ASK);
  await send("Message", { text: "go on" });
  await send("PreToolUse", { call });
  await saveHandoff(ledger, scopeId, { objective: "billing" });
  await settle();

  const recall_bytes = Buffer.byteLength(inject.text);
  const bytes = recall_bytes + "Not here.".length;
  const week = await readActivity(ledger, scopeId, "7d");
  const counts = { prompts: 2, recalls: 1, saves: 1, blocks: 1, handoffs: 0, handoffs_written: 1 };
  expect(week.totals).toEqual({ ...counts, bytes, recall_bytes });
  expect(week.blockers).toEqual([{ hook: "no", times: 1 }]);
  const longer = await readActivity(ledger, scopeId, "8w");
  expect(longer.days[0]).toMatchObject({ prompts: 1, recalls: 1, saves: 0 });
  expect(longer.memories).toMatchObject([{ id: 1, title: "Rounding", times: 2 }]);
  expect(await readTurnsWithReasons(ledger, "s1")).toMatchObject([
    { turn: 1, given: [{ id: 1 }], blocked: [] },
    { turn: 2, given: [], blocked: [{ hook: "no", tool: "Bash", reason: max_events ? "Not here." : undefined }] },
  ]);

  await purgeScope(ledger, scopeId);
  expect((await readActivity(ledger, scopeId, "8w")).days).toEqual([]);
});

test.each(["7", "soon", "2026-02-30", "-3d"])("the span %j is refused", async (span) => {
  const { ledger, scopeId } = await withMemory();
  expect(() => readActivity(ledger, scopeId, span)).toThrow(/such as 12h/);
});

test("a host that shows notices only at a stop shows the ids then, once", async () => {
  const abilities = { Message: ["inject"], Stop: ["notify"] };
  const { send, cortex, scopeId } = await hookRig(memoryHooks, { abilities });
  await saveMemory(cortex.ledger, scopeId, {
    title: "Rounding",
    content: "The invoice exporter rounds currency amounts.",
  });
  expect((await send("Message", ASK)).notify).toBeUndefined();
  expect((await send("Stop", { reply: "" })).notify).toEqual(["Cortex: recalled #1"]);
  expect((await send("Stop", { reply: "" })).notify).toBeUndefined();
});
