import { afterEach, expect, it, vi } from "vitest";
import { hookRig } from "../../../test/support/hooks.js";
import { preemptiveCompaction } from "./preemptive-compaction.js";

const used = (send, tokens, limit = 1000) =>
  send(
    "PostToolUse",
    { call: { kind: "other", id: "c", name: "t", args: {} }, output: "", failed: false },
    { usage: { tokens, limit } },
  );

afterEach(() => vi.useRealTimers());

it("compacts from 78%, once a minute, and gives up when that makes no room", async () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  const { send } = await hookRig([preemptiveCompaction]);
  expect(await used(send, 779)).toEqual({});
  for (let attempt = 0; attempt < 3; attempt++) {
    expect(await used(send, 780)).toHaveProperty("compact");
    expect(await used(send, 790)).toEqual({});
    vi.advanceTimersByTime(60_000);
  }
  expect(await used(send, 800)).toEqual({ notify: [expect.stringContaining("did not make room")] });
  await used(send, 100);
  expect(await used(send, 800)).toHaveProperty("compact");
});
