import { expect, it } from "vitest";
import { hookRig } from "../../../test/support/hooks.js";
import { arbiter } from "../../pipeline/arbiter/arbiter.js";
import { sessionTracker } from "../../pipeline/session/tracker.js";
import { ralphLoop } from "./ralph-loop.js";
import { stopContinuationGuard } from "./stop-continuation-guard.js";

async function loop(text, options = {}) {
  const rig = await hookRig([sessionTracker, arbiter, stopContinuationGuard, ralphLoop], options);
  const started = await rig.send("Message", { text });
  return { ...rig, started, stop: (reply = "Did some.", more = {}) => rig.send("Stop", { reply, ...more }) };
}

it("repeats the task until the agent gives the promise, across a restart", async () => {
  const { started, stop, send, restart } = await loop('/ralph-loop "port the parser" --completion-promise="ALL GREEN"');
  expect(started.inject.text).toContain("<promise>ALL GREEN</promise>");
  await restart();
  await send("Message", { text: "say <promise>ALL GREEN</promise> later" });
  expect((await stop("<promise>DONE</promise>")).continue.prompt).toMatch(/Iteration 2 of 51[\s\S]*port the parser/);
  expect(await stop("<PROMISE> all  green </promise>")).toEqual({ notify: [expect.stringContaining("is done")] });
  expect(await stop()).toEqual({});
});

it("ends at its cap", async () => {
  const { stop } = await loop("/ralph-loop x --max-iterations=2");
  expect((await stop()).continue).toBeDefined();
  expect(await stop()).toEqual({ notify: [expect.stringContaining("after 2 iterations")] });
});

it("is held to the arbiter's limits, and does not come back afterwards", async () => {
  const { started, stop, send } = await loop("/ralph-loop x --max-iterations=500");
  expect(started.notify[0]).toContain("at most 51 iterations, as continuation.max_turns");
  for (let turn = 0; turn < 3; turn++) expect((await stop()).continue).toBeDefined();
  expect(await stop()).toEqual({
    notify: [expect.stringContaining("unfinished"), expect.stringContaining("changed no todo")],
  });
  await send("Message", { text: "something else" });
  expect(await stop()).toEqual({});
});

it("waits for an answer or a background task", async () => {
  const { stop, send } = await loop("/ralph-loop x");
  expect(await stop("Started it.", { backgroundTasks: 1 })).toEqual({});
  expect(await stop("Which port?")).toEqual({});
  await send("Message", { text: "8080" });
  expect((await stop()).continue.prompt).toContain("Iteration 2");
});

it.each([
  ["Message", { text: "/cancel-ralph" }],
  ["Message", { text: "/stop-continuation" }],
  ["Stop", { reply: "", aborted: true }],
])("ends at %s %j", async (type, payload) => {
  const { stop, send } = await loop("/ralph-loop x");
  await send(type, payload);
  await send("Message", { text: "/start-work" });
  expect(await stop()).toEqual({});
});

it("under /ulw-loop, takes only a sub-agent's word that the work is verified", async () => {
  const { stop, send } = await loop("/ulw-loop x");
  const verified = "<promise>VERIFIED</promise>";
  await send("Stop", { reply: verified }, { subagent: "too-early" });
  expect((await stop("<promise>DONE</promise>")).continue.prompt).toContain("independent check");
  expect((await stop(verified)).continue.prompt).toContain("independent check");
  await send("Stop", { reply: verified }, { subagent: "oracle" });
  expect(await stop()).toEqual({ notify: [expect.stringContaining("is done")] });
});

it("resets by compacting, or says that the host cannot", async () => {
  expect(await (await loop("/ralph-loop x --strategy=reset")).stop()).toHaveProperty("compact");
  const abilities = { Message: ["inject", "notify"], Stop: ["continue", "notify"] };
  expect((await (await loop("/ralph-loop x --strategy=reset", { abilities })).stop()).notify[0]).toContain(
    "cannot reset",
  );
});

it("does not start on bad arguments", async () => {
  const { started, stop } = await loop("/ralph-loop");
  expect(started.notify[0]).toContain("needs a task");
  expect(await stop()).toEqual({});
});
