import { expect, it } from "vitest";
import { hookRig } from "../../../test/support/hooks.js";
import { arbiter } from "../../pipeline/arbiter/arbiter.js";
import { sessionTracker } from "../../pipeline/session/tracker.js";
import { stopContinuationGuard } from "./stop-continuation-guard.js";
import { todoContinuationEnforcer } from "./todo-continuation-enforcer.js";

it("holds through ordinary prompts and a restart, in its own session, until work is asked for", async () => {
  const { send, restart } = await hookRig([sessionTracker, arbiter, stopContinuationGuard, todoContinuationEnforcer]);
  for (const id of ["s1", "s2"]) await send("Todos", { todos: [{ text: "x", status: "pending" }] }, { id });
  expect((await send("Message", { text: "/stop-continuation" })).notify[0]).toContain("is off");
  await restart();
  await send("Message", { text: "one more thing" });
  expect(await send("Stop", { reply: "" })).toEqual({});
  expect((await send("Stop", { reply: "" }, { id: "s2" })).continue).toBeDefined();
  await send("Message", { text: "/start-work" });
  expect((await send("Stop", { reply: "" })).continue).toBeDefined();
});
