import { expect, test } from "vitest";
import { ABLE_HOST, hookRig } from "../../test/support/hooks.js";
import { capture } from "../features/memory/capture.js";
import { purgeSession } from "../memory/purge.js";
import { listSources } from "../memory/sources.js";
import { HookEngine } from "./engine.js";
import { readTraces } from "./trace.js";

const advice = {
  name: "advice",
  tier: "core",
  summary: "",
  on: { Message: () => ({ type: "inject", text: "héllo" }) },
};

async function tracesOf({ restart, cortex }) {
  await restart();
  return readTraces(cortex.ledger, "s1", 100);
}

test("a trace says who did what for how many bytes, redacted and capped", async () => {
  const rig = await hookRig([advice]);
  await rig.send("Message", { text: "my <private>pin</private>" });
  const args = {
    password: "plain",
    ...Object.fromEntries(Array.from({ length: 40 }, (_, n) => [n, "word ".repeat(9999)])),
  };
  await rig.send("PostToolUse", { call: { id: "1", name: "x", kind: "other", args }, output: "", failed: false });
  const [first, second] = await tracesOf(rig);
  expect(first).toMatchObject({
    event: { text: "my [REDACTED]" },
    steps: [{ hook: "advice", effects: ["inject"], bytes: 6 }],
    applied: ["inject"],
  });
  expect(second.event.call.args.password).toBe("[REDACTED]");
  expect(JSON.stringify(second).length).toBeLessThan(17_000);
});

test("only the newest are kept, and none holds a prompt that is not captured", async () => {
  const rig = await hookRig([], { config: { traces: { max_events: 2 }, capture: { prompts: false } } });
  for (const id of ["a", "b", "c"]) await rig.send("Message", { id, text: "unsaid" });
  expect((await tracesOf(rig)).map(({ event }) => [event.id, event.text])).toEqual([
    ["b", ""],
    ["c", ""],
  ]);
});

test("a purge takes the traces, and a replay stores nothing", async () => {
  const rig = await hookRig([capture]);
  await rig.send("Message", { text: "remember the walrus" });
  const [{ event }] = await tracesOf(rig);
  await purgeSession(rig.cortex.ledger, rig.scopeId, "s1");

  const replayed = await new HookEngine(rig.cortex, [capture, advice]).replay([
    { event, caller: { host: { name: "codex", abilities: ABLE_HOST, traits: {} } } },
  ]);
  expect(replayed).toMatchObject([{ applied: ["inject"] }]);
  expect([await tracesOf(rig), await listSources(rig.cortex.ledger, rig.scopeId, { limit: 1 })]).toEqual([[], []]);
});
