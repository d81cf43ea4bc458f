import { expect, it } from "vitest";
import { hookRig } from "../../../test/support/hooks.js";
import { contextWindowMonitor } from "./context-window-monitor.js";

const used = (send, tokens, limit = 1000) =>
  send(
    "PostToolUse",
    { call: { kind: "other", id: "c", name: "t", args: {} }, output: "", failed: false },
    { usage: { tokens, limit } },
  );

it("speaks once from 70%, and again only after a compaction", async () => {
  const { send } = await hookRig([contextWindowMonitor]);
  expect(await used(send, 699)).toEqual({});
  expect(await used(send, 900, 0)).toEqual({});
  expect((await used(send, 700)).inject.text).toContain("70% full, with 30% left");
  expect(await used(send, 800)).toEqual({});
  await send("PostCompact");
  expect((await used(send, 5000)).inject.text).toContain("100% full, with 0% left");
});
