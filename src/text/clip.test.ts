import fc from "fast-check";
import { expect, test } from "vitest";
import { clipMiddle, clipMiddleUnredacted, GAP } from "./clip.js";

test("a text without its middle fits, and is a start and an end of the text", () => {
  const property = fc.property(
    fc.string({ unit: "grapheme", maxLength: 60 }),
    fc.integer({ min: 20, max: 90 }),
    (text, max) => {
      const clipped = clipMiddle(text, max);
      const [start, end = ""] = clipped.split(GAP);
      expect(Buffer.byteLength(clipped)).toBeLessThanOrEqual(max);
      expect([text.startsWith(start), text.endsWith(end), clipped.isWellFormed()]).toEqual([true, true, true]);
      if (Buffer.byteLength(text) <= max) expect(clipped).toBe(text);
    },
  );
  fc.assert(property, { seed: 1 });
});

test("before redaction, an end is not kept without what marks it as secret", () => {
  const filler = "word\n".repeat(100);
  expect(clipMiddleUnredacted(`${filler}${filler}Why?`, 100)).toMatch(/Why\?$/);
  expect(clipMiddleUnredacted(`${filler}<private>${filler}hunter2`, 100)).not.toContain("hunter2");
  expect(clipMiddleUnredacted(`${filler}password: ${"x".repeat(60)}\nWhy?`, 100)).toMatch(/\[…\]\nWhy\?$/);
});
