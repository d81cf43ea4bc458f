import { expect, it } from "vitest";
import { hookRig } from "../../../test/support/hooks.js";
import { thinkMode } from "./think-mode.js";

it("raises the effort when asked to think", async () => {
  const { send } = await hookRig([thinkMode]);
  const yes = ["Think about the race", "ultrathink", "denk gut nach", "подумай", "请仔细思考一下"];
  const no = ["I think it is the cache", "rethink", "see think.md", "call `think`", "compensa"];
  const raised = [];
  for (const text of [...yes, ...no])
    if ((await send("Message", { text })).setParams?.params.effort === "high") raised.push(text);
  expect(raised).toEqual(yes);
});

it("lasts for the turn, and respects the user's own choice", async () => {
  const { send } = await hookRig([thinkMode]);
  await send("Message", { text: "think" });
  expect((await send("Params", { effort: "medium" })).setParams.params).toEqual({ effort: "high" });
  expect(await send("Message", { text: "think", effort: "low" })).toEqual({});
  expect(await send("Message", { text: "think" }, { model: "p/m-high" })).toEqual({});
  expect(await send("Params")).toEqual({});
});
