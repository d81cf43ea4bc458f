import { expect, test } from "vitest";
import { hookRig } from "../../test/support/hooks.js";
import { announceHandoff } from "../features/handoffs/announce.js";
import { checkpoint } from "../features/handoffs/checkpoint.js";
import { brief } from "../features/memory/brief.js";
import { recall } from "../features/memory/recall.js";
import { saveMemory } from "../memory/memories.js";
import { sessionTracker } from "./session/tracker.js";

const hook = (on) => ({ name: "other", tier: "user", summary: "", order: 60, on });
const refuser = hook({
  Message: ({ text }) => (text.includes("refuse") ? { type: "block", reason: "no" } : undefined),
});
/** More urgent text than can be delivered or wait, so that all other text is dropped. */
const flood = Array.from({ length: 17 }, (_, n) => ({
  type: "inject",
  priority: "critical",
  text: `${n}`.padEnd(9500),
}));
const count = (text, part) => text.split(part).length - 1;

async function rigWith(hooks, options) {
  const rig = await hookRig(hooks, options);
  const memory = { type: "decision", title: "Staging", content: "The staging port is 8443" };
  await saveMemory(rig.cortex.ledger, rig.scopeId, memory);
  const ask = async (text, session) => (await rig.send("Message", { text }, session)).inject?.text ?? "";
  const drain = async () => {
    for (let left = 16; left > 0; left--) expect(await ask("hm")).not.toMatch(/8443|Unfinished/);
  };
  return { ...rig, ask, drain };
}

test("what was recalled for a refused prompt is neither said later nor counted as said", async () => {
  const { ask } = await rigWith([recall, refuser]);
  expect(await ask("refuse: the staging port?")).toBe("");
  expect(await ask("paint the fence")).toBe("");
  expect(await ask("the staging port?")).toContain("8443");
});

test("a memory that lost its place to other text is recalled again", async () => {
  const { ask, drain } = await rigWith([
    recall,
    hook({ Message: ({ text }) => (text.includes("flood") ? flood : []) }),
  ]);
  expect(await ask("flood: the staging port?")).not.toContain("8443");
  await drain();
  expect(await ask("the staging port?")).toContain("8443");
});

test("a memory that waits is not recalled a second time", async () => {
  const { send, ask } = await rigWith([brief, recall], { abilities: { SessionStart: [], Message: ["inject"] } });
  await send("SessionStart", { source: "startup" });
  expect(count(await ask("the staging port?"), "8443")).toBe(1);
  expect(await ask("the staging port?")).toBe("");
});

test("a brief and a handoff that were dropped are given later, once", async () => {
  const crowd = hook({ SessionStart: ({ source }) => (source === "startup" ? flood : []) });
  const { send, ask } = await rigWith([sessionTracker, brief, announceHandoff, checkpoint, crowd]);
  await send("Todos", { todos: [{ text: "paint the fence", status: "pending" }] }, { id: "earlier" });
  await send("Stop", { reply: "" }, { id: "earlier" });
  await send("SessionStart", { source: "startup" });
  let heard = "";
  for (let left = 20; left > 0; left--) heard += await ask("hm");
  heard += (await send("SessionStart", { source: "resume" })).inject?.text;
  expect([count(heard, "paint the fence"), count(heard, "8443")]).toEqual([1, 1]);
});
