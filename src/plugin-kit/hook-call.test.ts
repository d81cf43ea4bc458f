import { expect, test, vi } from "vitest";
import { tempServer } from "../../test/support/server.js";
import { connect } from "./connect.js";
import { Hang, patiently, whileAlive } from "./hook-call.js";

const stall = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);

test("time in which the host itself stood still is not held against the runtime", async () => {
  const { paths } = (await tempServer()).cortex;
  const answer = whileAlive(paths, 600, (signal) => connect(paths, signal));
  stall(700);
  expect(await answer).toHaveProperty("url");
});

test("silence ends the wait and aborts the work, and each sign of life starts the count again", async () => {
  vi.useFakeTimers();
  let [alive, given, outcome] = [true];
  const work = (signal) => new Promise(() => (given = signal));
  patiently(1200, work, async () => alive).catch((error) => (outcome = error));
  await vi.advanceTimersByTimeAsync(6000);
  alive = false;
  await vi.advanceTimersByTimeAsync(1199);
  expect([outcome, given.aborted]).toEqual([undefined, false]);
  await vi.advanceTimersByTimeAsync(1);
  expect([outcome, given.aborted, vi.getTimerCount()]).toEqual([expect.any(Hang), true, 0]);
  vi.useRealTimers();
});
