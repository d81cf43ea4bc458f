import { setImmediate as tick } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { ScopeCache } from "./cache.js";

const slot = () => ({});
const stateOf = (cache, key) => cache.hold(key, async (held) => held.state(slot));

test("the least recently used idle entry goes first", async () => {
  const cache = new ScopeCache(2);
  const [a, b] = [await stateOf(cache, "a"), await stateOf(cache, "b")];
  await stateOf(cache, "a");
  await stateOf(cache, "c");
  expect(await stateOf(cache, "a")).toBe(a);
  expect(await stateOf(cache, "b")).not.toBe(b);
});

test("it overflows while all are held, then trims", async () => {
  const cache = new ScopeCache(2);
  const held = ["a", "b", "c", "d"].map((key) => cache.hold(key, () => tick()));
  expect(cache.counts).toEqual({ held: 4, idle: 0 });
  await Promise.all(held);
  expect(cache.counts).toEqual({ held: 0, idle: 2 });
});

test("writers to one scope never overlap, under eviction and failure", async () => {
  const writer = fc.record({ key: fc.constantFrom("a", "b", "c", "d"), delay: fc.nat(3), fails: fc.boolean() });
  await fc.assert(
    fc.asyncProperty(fc.array(writer, { maxLength: 30 }), async (writers) => {
      const cache = new ScopeCache(1);
      const inside = new Set();
      let overlaps = 0;
      const results = await Promise.allSettled(
        writers.map(async ({ key, delay, fails }) => {
          for (let turn = 0; turn < delay; turn++) await tick();
          await cache.hold(key, (held) =>
            held.exclusive(async () => {
              if (inside.has(key)) overlaps++;
              inside.add(key);
              await tick();
              inside.delete(key);
              if (fails) throw new Error("failed");
            }),
          );
        }),
      );
      expect(overlaps).toBe(0);
      expect(results.map(({ status }) => status === "rejected")).toEqual(writers.map(({ fails }) => fails));
      expect(cache.counts.held).toBe(0);
    }),
  );
});
