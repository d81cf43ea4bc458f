import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { ABLE_HOST, hookRig } from "../../../test/support/hooks.js";
import { arbiter } from "../../pipeline/arbiter/arbiter.js";
import { modelFallback } from "./model-fallback.js";
import { runtimeFallback } from "./runtime-fallback.js";

const LIMITED = { status: 429, message: "slow down", retrying: true };
const on = (model, more = {}) => ({ model, ...more });

function setUp(config = { fallback_models: ["b/two", "c/three"] }, options = {}) {
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => void vi.useRealTimers());
  const abilities = { ...ABLE_HOST, Params: ["notify"] };
  return hookRig([arbiter, modelFallback, runtimeFallback], { config, host: "opencode", abilities, ...options });
}
const wait = (minutes) => vi.setSystemTime(Date.now() + minutes * 60_000);

test("a turn moves to the next model, and the user hears of it only once a request goes there", async () => {
  const { send } = await setUp();
  const moved = await send("ModelError", LIMITED, on("a/one"));
  expect(moved).toEqual({ switchModel: expect.objectContaining({ model: "b/two" }), continue: expect.anything() });
  expect((await send("Params", {}, on("b/two"))).notify).toEqual([expect.stringMatching(/a\/one.*429.*b\/two/)]);
  expect(await send("Params", {}, on("b/two"))).toEqual({});
});

test("a switch that did not happen is neither announced nor blamed", async () => {
  const { send } = await setUp();
  await send("ModelError", LIMITED, on("a/one"));
  expect(await send("Params", {}, on("a/one"))).toEqual({});
  expect((await send("ModelError", LIMITED, on("a/one"))).switchModel.model).toBe("b/two");
});

test("a model rests for 30 minutes in every session, also after a restart, and returns only at a new turn", async () => {
  const { send, restart } = await setUp();
  await send("ModelError", LIMITED, on("a/one"));
  await restart();
  wait(29);
  expect((await send("Message", { text: "hi" }, on("a/one", { id: "s2" }))).switchModel.model).toBe("b/two");
  wait(2);
  await send("Message", { text: "go on", synthetic: true }, on("b/two"));
  expect((await send("ModelError", LIMITED, on("b/two"))).switchModel.model).toBe("c/three");

  expect(await send("Message", { text: "next" }, on("a/one"))).toEqual({});
  expect((await send("Params", {}, on("a/one"))).notify).toEqual(["Cortex: back on a/one."]);
});

test("Retry-After sets the cooldown", async () => {
  const { send } = await setUp();
  await send("ModelError", { ...LIMITED, retryAfterMs: 120_000 }, on("a/one"));
  wait(1);
  expect((await send("Message", { text: "hi" }, on("a/one"))).switchModel.model).toBe("b/two");
  wait(2);
  expect((await send("Message", { text: "hi" }, on("a/one"))).switchModel).toBeUndefined();
});

test("a long chain is walked to its end in every turn, where it stops with a message", async () => {
  const chain = ["p/1", "p/2", "p/3", "p/4", "p/5"];
  const { send } = await setUp({ fallback_models: chain });
  for (const _turn of [1, 2]) {
    await send("Message", { text: "hi" }, on("p/0"));
    for (const [index, model] of chain.entries()) {
      const moved = await send("ModelError", LIMITED, on(`p/${index}`));
      expect([moved.switchModel.model, Boolean(moved.continue)]).toEqual([model, true]);
    }
    const stopped = await send("ModelError", LIMITED, on("p/5"));
    expect(Object.keys(stopped)).toEqual(["block"]);
    expect(stopped.block.reason).toContain("no fallback model is left: p/0 (back in 30 min)");
    expect(await send("Message", { text: "try anyway" }, on("p/0"))).toEqual({});
    wait(31);
  }
});

test.each([
  { status: 400, message: "rate limit" },
  { status: 400, message: "prompt is too long" },
  { status: 401, message: "bad key" },
  { name: "MessageAbortedError", message: "Aborted" },
])("%j is no reason to switch or to rest", async (error) => {
  const { send } = await setUp();
  expect(await send("ModelError", { ...error, retrying: false }, on("a/one"))).toEqual({});
  expect(await send("Message", { text: "hi" }, on("a/one"))).toEqual({});
});

test("an agent's own chain wins, and an empty one opts out", async () => {
  const agents = { oracle: { fallback_models: ["z/wise"] }, plan: { fallback_models: [] } };
  const { send } = await setUp({ fallback_models: ["b/two"], agents });
  expect((await send("ModelError", LIMITED, on("a/one", { agent: "oracle" }))).switchModel.model).toBe("z/wise");
  expect(await send("ModelError", LIMITED, on("a/one", { agent: "plan", id: "s2" }))).toEqual({});
});

test("without fallback_models nothing happens", async () => {
  const { send } = await setUp({});
  expect(await send("ModelError", LIMITED, on("a/one"))).toEqual({});
});

test("a damaged record of cooldowns is written anew", async () => {
  const { send, cortex } = await setUp();
  writeFileSync(join(cortex.paths.stateDir, "model-cooldowns.json"), "{ cut");
  await send("ModelError", LIMITED, on("a/one"));
  expect((await send("Message", { text: "hi" }, on("a/one"))).switchModel.model).toBe("b/two");
});

test("a host that switches by request is given the stand-in at each one, from the models that it can reach", async () => {
  const abilities = { Message: [], Params: ["switchModel", "notify"], ModelError: ["switchModel"] };
  const { send } = await setUp(
    { fallback_models: ["openai/x", "anthropic/small"] },
    { host: "claude-code", abilities },
  );
  expect(Object.keys(await send("ModelError", LIMITED, on("big[1m]")))).toEqual(["switchModel"]);
  expect((await send("Params", {}, on("big[1m]"))).switchModel.model).toBe("anthropic/small");
  const opening = (more) => send("Params", { opensTurn: true }, on("big", more));
  expect((await opening({ subagent: "a1" })).switchModel.model).toBe("anthropic/small");
  wait(31);
  expect((await send("Params", {}, on("big"))).switchModel.model).toBe("anthropic/small");
  expect(await opening({})).toEqual({ notify: ["Cortex: back on anthropic/big."] });
});

test("a failure without a reason rests the model only briefly, and one that ended the turn not at all", async () => {
  const { send } = await setUp();
  expect(await send("ModelError", { ...LIMITED, retrying: false, final: true }, on("a/one"))).toEqual({});
  expect((await send("ModelError", { message: "", retrying: true }, on("a/one"))).switchModel.model).toBe("b/two");
  wait(1.1);
  expect((await send("Message", { text: "hi" }, on("a/one"))).switchModel).toBeUndefined();
});
