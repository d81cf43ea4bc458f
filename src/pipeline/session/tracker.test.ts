import { expect, it } from "vitest";
import { hookRig } from "../../../test/support/hooks.js";
import { objectiveOf, REQUESTS, sessionTracker, TODOS } from "./tracker.js";

async function tracked(config = {}) {
  let seen: unknown;
  const Stop = (_event, { state }) => {
    seen = {
      todos: state.get(TODOS),
      requests: state.get(REQUESTS),
      objective: objectiveOf(state),
    };
  };
  const Message = ({ text }) => (text.includes("refuse me") ? { type: "block", reason: "no" } : undefined);
  const { send } = await hookRig(
    [sessionTracker, { name: "reader", tier: "core", summary: "", on: { Stop, Message } }],
    {
      config,
    },
  );
  return { send, read: () => send("Stop", { reply: "" }).then(() => seen) };
}

it("builds the list from single changes, apart from a sub-agent's", async () => {
  const { send, read } = await tracked();
  for (const id of ["1", "2", "3", "4"]) await send("Todos", { item: { id, text: `step ${id}` } });
  await send("Todos", { item: { id: "1", status: "completed" } });
  await send("Todos", { item: { id: "2" }, deleted: true });
  await send("Todos", { item: { id: "3", text: "step 3 (blocked: no key)" } });
  await send("Todos", { item: { id: "4", text: "Blocked users see a notice" } });
  await send("Todos", { todos: [] }, { subagent: "x" });
  expect((await read()).todos.map(({ id, status }) => `${id} ${status}`)).toEqual([
    "1 completed",
    "3 blocked",
    "4 pending",
  ]);
});

it("keeps the first request and the latest, without private text", async () => {
  const { send, read } = await tracked();
  await send("Message", { text: "first <private>hush</private>" });
  for (let n = 0; n < 20; n++) await send("Message", { text: `now do the task number ${n}` });
  await send("Message", { text: "a prompt that the host wrote itself", synthetic: true });
  await send("Message", { text: "a long prompt that says refuse me" });
  await send("Message", { text: "yes" });
  const { requests, objective } = await read();
  expect(requests).toHaveLength(8);
  expect(requests[0]).toMatch(/^first(?!.*hush)/);
  expect(objective).toBe("now do the task number 19");
});

it("keeps no request when prompts are not captured", async () => {
  const { send, read } = await tracked({ capture: { prompts: false } });
  await send("Message", { text: "fix the login" });
  expect((await read()).requests).toEqual([]);
});
