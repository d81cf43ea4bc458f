import { expect, test } from "vitest";
import { hookRig } from "../../test/support/hooks.js";
import { purgeSession } from "../memory/purge.js";
import { openSession } from "../memory/sessions.js";
import { openCortex } from "../runtime/cortex.js";
import { deleteHookState } from "../store/erase.js";
import { failuresSince } from "../system/log.js";
import { memoryHook, write } from "./hook.js";

const hook = (name, on, more = {}) => ({ name, tier: "core", summary: name, on, ...more });
const say = (text, more = {}) => ({ type: "inject", text, ...more });
const call = { id: "1", name: "Bash", args: {}, kind: "shell", command: "a" };
const prompt = { text: "hi" };
const fail = () => {
  throw new Error("boom");
};

test("hooks run in order, each on what the earlier ones made", async () => {
  const append = (letter) => ({
    PreToolUse: (event) => ({ type: "rewriteInput", patch: { command: event.call.command + letter } }),
  });
  const { send } = await hookRig([hook("late", append("c"), { order: 40 }), hook("early", append("b"), { order: 30 })]);
  expect((await send("PreToolUse", { call })).rewriteInput.patch).toEqual({ command: "abc" });
});

test("a block ends the event, and takes no rewrite with it", async () => {
  let reached = false;
  const { send } = await hookRig([
    hook("rewrite", { PreToolUse: () => ({ type: "rewriteInput", patch: { command: "b" } }) }),
    hook("guard", { PreToolUse: () => ({ type: "block", reason: "no" }) }),
    hook("after", {
      PreToolUse: () => {
        reached = true;
      },
    }),
  ]);
  expect([await send("PreToolUse", { call }), reached]).toEqual([{ block: { type: "block", reason: "no" } }, false]);
});

test("a hook that throws, hangs or returns nonsense is logged, and the others still run", async () => {
  let signal = {};
  const hang = (_event, context) => {
    signal = context.signal;
    return new Promise(() => undefined);
  };
  const { send, cortex } = await hookRig([
    hook("throws", { Message: fail }),
    hook("hangs", { Message: hang }, { timeoutMs: 5 }),
    hook("nonsense", { Message: () => ({ type: "inject", text: 5 }) }),
    hook("fine", { Message: () => say("ok") }),
  ]);
  expect([(await send("Message", prompt)).inject.text, signal.aborted]).toEqual(["ok", true]);
  expect(failuresSince(cortex.paths.log, new Date(0)).map(({ area }) => area)).toEqual([
    "hook throws",
    "hook hangs",
    "hook nonsense",
  ]);
});

test("a failed guard tells the user once, or blocks when asked to", async () => {
  const guard = [hook("guard", { PreToolUse: fail }, { guard: true })];
  const open = await hookRig(guard);
  expect(await open.send("PreToolUse", { call })).toEqual({ notify: [expect.stringContaining("ran unchecked")] });
  expect(await open.send("PreToolUse", { call })).toEqual({});
  const closed = await hookRig(guard, { config: { guards: { on_failure: "block" } } });
  expect((await closed.send("PreToolUse", { call })).block.reason).toContain("guard guard failed");
});

test("state survives a restart, and a sub-agent has its own", async () => {
  const slot = { name: "count", initial: 0 };
  const count = (_event, { state, mainState }) => {
    state.set(slot, state.get(slot) + 1);
    return say(`${state.get(slot)}/${mainState.get(slot)}`);
  };
  const { send, restart } = await hookRig([hook("count", { Message: count })]);
  await Promise.all([send("Message", prompt), send("Message", prompt)]);
  await restart();
  expect((await send("Message", prompt)).inject.text).toBe("3/3");
  expect((await send("Message", prompt, { subagent: "a" })).inject.text).toBe("1/3");
  expect((await send("Message", prompt, { id: "other" })).inject.text).toBe("1/1");
});

test("what the host cannot do is dropped, but text waits for an event that takes it", async () => {
  const stop = () => [{ type: "continue", prompt: "go on" }, say("later"), { type: "notify", message: "note" }];
  const { send } = await hookRig([hook("stop", { Stop: stop })], {
    abilities: { Stop: [], Message: ["inject", "notify"] },
  });
  expect(await send("Stop", { reply: "" })).toEqual({});
  expect(await send("Message", prompt)).toMatchObject({ inject: { text: "later" }, notify: ["note"] });
  expect(await send("Message", prompt)).toEqual({});
});

test("over the budget, priority decides and the rest comes next time", async () => {
  const [low, high] = ["l".repeat(400), "h".repeat(400)];
  const start = () => [say(low, { priority: "low" }), say(high, { priority: "high" })];
  const { send } = await hookRig([hook("big", { SessionStart: start })], { config: { injection: { max_bytes: 512 } } });
  expect((await send("SessionStart", { source: "startup" })).inject.text).toBe(high);
  expect((await send("Message", prompt)).inject.text).toBe(low);
});

test("a reminder is said once, until a compaction", async () => {
  const { send } = await hookRig([hook("remind", { Message: () => say("mind", { once: "key" }) })]);
  const heard = async () => (await send("Message", prompt)).inject?.text;
  expect([await heard(), await heard()]).toEqual(["mind", undefined]);
  await send("PostCompact");
  expect(await heard()).toBe("mind");
});

test("disabled_hooks warns of a typo but not of a choice; an untrusted project cannot disable a guard", async () => {
  const hooks = ["advice", "my-guard", "their-guard"].map((name) =>
    hook(name, { Message: () => say(name) }, name === "advice" ? {} : { protects: "files are at risk" }),
  );
  const { send } = await hookRig(hooks, {
    config: { disabled_hooks: ["my-guard", "advise"] },
    files: { ".cortex/config.jsonc": { disabled_hooks: ["advice", "their-guard"] } },
  });
  expect(await send("Message", prompt)).toMatchObject({
    inject: { text: "their-guard" },
    notify: [/did you mean "advice"/, /cannot disable their-guard/].map((text) => expect.stringMatching(text)),
  });
  expect((await send("Message", prompt)).notify).toBeUndefined();
});

test("with a blank scope memory is off, the user is told, and guards stay", async () => {
  const { send } = await hookRig([
    memoryHook(hook("memory", { Message: () => say("memory") })),
    hook("guard", { Message: () => say("guard") }),
  ]);
  expect(await send("Message", prompt, {}, { explicitScope: "" })).toMatchObject({
    inject: { text: "guard" },
    notify: [expect.stringContaining("scope id is blank")],
  });
});

test.each(["this process", "another process"])("state that %s purged does not come back", async (who) => {
  const slot = { name: "texts", initial: [] };
  const remember = ({ text }, { state }) => {
    state.set(slot, [...state.get(slot), text]);
    return say(state.get(slot).join());
  };
  const { send, settle, cortex, scopeId } = await hookRig([hook("remember", { Message: remember })]);
  await openSession(cortex.ledger, scopeId, { id: "s1", directory: "/" });
  await send("Message", { text: "a" });
  await settle();
  expect((await send("Message", { text: "b" })).inject.text).toBe("a,b");
  await settle();

  const other = await openCortex(cortex.env);
  await purgeSession((who === "this process" ? cortex : other).ledger, scopeId, "s1");
  await other.close();
  expect((await send("Message", { text: "c" })).inject.text).toBe("c");
});

test("state that sync has erased does not come back before the file is scrubbed", async () => {
  const slot = { name: "count", initial: 0 };
  const count = (_event, { state }) => {
    state.set(slot, state.get(slot) + 1);
    return say(`${state.get(slot)}`);
  };
  const { send, settle, cortex, scopeId } = await hookRig([hook("count", { Message: count })]);
  await send("Message", prompt);
  await settle();
  await cortex.ledger.write(scopeId, (write) => deleteHookState(write.db, "s1"));
  expect((await send("Message", prompt)).inject.text).toBe("1");
});

test("a rewrite whose write fails is withdrawn, and the other writes are still made", async () => {
  const made = [];
  const { send } = await hookRig([
    hook("last", { PostToolUse: () => void made.push("last") }, { stage: "record" }),
    hook("cut", { PostToolUse: () => [{ type: "replaceOutput", output: "see the file" }, write(fail)] }),
    hook("note", { PostToolUse: () => write(() => made.push("note")) }),
  ]);
  expect([await send("PostToolUse", { call, output: "whole", failed: false }), made]).toEqual([{}, ["note", "last"]]);
});
