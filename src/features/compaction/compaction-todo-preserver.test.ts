import { expect, it } from "vitest";
import { hookRig } from "../../../test/support/hooks.js";
import { sessionTracker } from "../../pipeline/session/tracker.js";
import { compactionTodoPreserver } from "./compaction-todo-preserver.js";

it("gives the list back even if the host emptied it, but not once it is finished", async () => {
  const { send } = await hookRig([sessionTracker, compactionTodoPreserver]);
  await send("Todos", {
    todos: [
      { text: "a", status: "completed" },
      { text: "b", status: "pending" },
    ],
  });
  await send("PreCompact");
  await send("Todos", { todos: [] });
  expect((await send("PostCompact")).inject.text).toContain("- [pending] b\n- [completed] a");
  await send("Todos", { todos: [{ text: "b", status: "completed" }] });
  await send("PreCompact");
  expect(await send("PostCompact")).toEqual({});
});
