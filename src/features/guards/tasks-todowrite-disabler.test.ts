import { expect, test } from "vitest";
import { toolRig } from "../../../test/support/tool-calls.js";
import { tasksTodowriteDisabler } from "./tasks-todowrite-disabler.js";

test("with task_system, refuses the whole-list tool and leaves the task tools", async () => {
  const on = await toolRig([tasksTodowriteDisabler], { config: { task_system: true } });
  expect((await on.before(on.call("TodoWrite", { kind: "todo" }))).block.reason).toContain("TaskCreate");
  expect(await on.before(on.call("TaskCreate", { kind: "todo" }))).toEqual({});
  const off = await toolRig([tasksTodowriteDisabler]);
  expect(await off.before(off.call("TodoWrite", { kind: "todo" }))).toEqual({});
});
