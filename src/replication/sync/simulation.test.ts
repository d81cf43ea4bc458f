import { expect, test } from "vitest";
import { simulate } from "../../../test/support/sync/simulation.js";
import { serverInProcess } from "../../../test/support/sync/team.js";

// CORTEX_TEST_SEEDS=200 searches further.
const seeds = Array.from({ length: Number(process.env.CORTEX_TEST_SEEDS ?? 3) }, (_, index) => index + 1);

test.for(seeds)("five replicas converge and lose nothing, seed %i", async (seed) => {
  const counts = await simulate(await serverInProcess(), seed, 400);
  expect(counts.kept).toBeGreaterThan(50);
  // A run in which a fault never struck would show nothing about it.
  if (seed <= 3) expect(Object.keys(counts).filter((name) => counts[name] === 0)).toEqual([]);
});
