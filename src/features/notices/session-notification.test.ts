import { afterEach, expect, it, vi } from "vitest";
import { writeFiles } from "../../../test/support/home.js";
import { hookRig } from "../../../test/support/hooks.js";
import { arbiter } from "../../pipeline/arbiter/arbiter.js";
import { sessionTracker } from "../../pipeline/session/tracker.js";
import * as programs from "../../system/run-program.js";
import { todoContinuationEnforcer } from "../continuation/todo-continuation-enforcer.js";
import { sessionNotification } from "./session-notification.js";

const shown = () => vi.mocked(programs.runProgram).mock.calls.map(([argv]) => argv.at(-1));

async function rig(notification = {}) {
  const made = await hookRig([sessionTracker, arbiter, todoContinuationEnforcer, sessionNotification], {
    config: { notification },
  });
  vi.spyOn(programs, "runProgram").mockClear().mockResolvedValue({ code: 0 });
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  return made;
}

afterEach(() => vi.useRealTimers());

it("notifies once the session has really gone idle", async () => {
  const { send } = await rig({ command: ["my-notifier"] });
  const idleAfter = async (...events) => {
    for (const event of events) await send(...event);
    vi.advanceTimersByTime(1500);
    return shown();
  };
  expect(await idleAfter(["Stop", { reply: "" }], ["Message", { text: "more" }])).toEqual([]);
  expect(await idleAfter(["Stop", { reply: "" }, { subagent: "x" }])).toEqual([]);
  expect(await idleAfter(["Stop", { reply: "" }])).toEqual(["The agent has finished."]);
  expect(
    await idleAfter(["Todos", { todos: [{ text: "a", status: "pending" }] }], ["Stop", { reply: "" }]),
  ).toHaveLength(1);
  expect((await idleAfter(["Stop", { reply: "Which one?" }]))[1]).toContain("needs you");
});

it.each([
  [false, []],
  [true, ['"; $(x)']],
])("with another notifier and force_enable %s, shows %j at once", async (force_enable, texts) => {
  const { send, cortex } = await rig({ force_enable });
  writeFiles(cortex.paths.userHome, { ".claude/settings.json": { hooks: { Notification: [] } } });
  await send("Attention", { reason: "question", message: '"; $(x)' });
  expect(shown()).toEqual(texts);
});
