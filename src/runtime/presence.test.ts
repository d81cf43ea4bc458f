import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { Presence } from "./presence.js";

const HOUR = 3_600_000;

test("a session keeps the runtime for as long as its host lives", () => {
  let now = 0;
  const presence = new Presence(() => now);
  presence.open("live", process.pid);
  presence.open("killed", spawnSync("true").pid);
  now = 100 * HOUR;
  expect(presence.idleMs()).toBe(0);
  presence.close("live");
  expect(presence.idleMs()).toBe(100 * HOUR);
});

test("a session with no process is given up after a long silence", () => {
  let now = 0;
  const presence = new Presence(() => now);
  presence.open("quiet");
  now = HOUR;
  expect(presence.idleMs()).toBe(0);
  now = 3 * HOUR;
  expect(presence.idleMs()).toBe(3 * HOUR);
});
