import { expect, it } from "vitest";
import { hookRig } from "../../../test/support/hooks.js";
import { arbiter } from "../../pipeline/arbiter/arbiter.js";
import { sessionTracker } from "../../pipeline/session/tracker.js";
import { todoContinuationEnforcer } from "./todo-continuation-enforcer.js";

async function withTodos(...statuses) {
  const { send } = await hookRig([sessionTracker, arbiter, todoContinuationEnforcer]);
  await send("Todos", { todos: statuses.map((status, n) => ({ text: `step ${n}`, status })) });
  return send;
}

it("pulls the agent back to its open todos", async () => {
  const send = await withTodos("completed", "in_progress", "pending");
  const { prompt } = (await send("Stop", { reply: "All done." })).continue;
  expect(prompt).toContain("- [in_progress] step 1\n- [pending] step 2");
  expect(prompt).not.toContain("step 0");
});

it("lets it stop when none is open", async () => {
  expect(await (await withTodos("completed", "cancelled"))("Stop", { reply: "" })).toEqual({});
});

it.each([
  ["a background task runs", { backgroundTasks: 1 }, {}],
  ["the user interrupted", { aborted: true }, {}],
  ["it is a planner", {}, { agent: "prometheus" }],
  ["it is in plan mode", {}, { permissionMode: "plan" }],
])("lets it stop when %s", async (_name, stop, session) => {
  expect(await (await withTodos("pending"))("Stop", { reply: "", ...stop }, session)).toEqual({});
});
