import fc from "fast-check";
import { expect, it } from "vitest";
import { replacementOf } from "./replacement.js";

it("finds a piece that stands once in the file, and whose replacement gives the new text", () => {
  const text = fc
    .array(fc.constantFrom("a\n", "b\n", "ab\n", "\n", "a"), { maxLength: 12 })
    .map((rows) => rows.join(""));
  fc.assert(
    fc.property(text, text, (before, after) => {
      const { oldString, newString } = replacementOf(before, after);
      expect(before.indexOf(oldString)).toBe(before.lastIndexOf(oldString));
      expect(before.replace(oldString, () => newString)).toBe(after);
    }),
    { numRuns: 500 },
  );
});

it("quotes only the changed lines, and gives up on mixed line endings", () => {
  expect(replacementOf("\uFEFFa\r\nb\r\n", "\uFEFFc\r\nb\r\n")).toEqual({ oldString: "a\r\n", newString: "c\r\n" });
  expect(replacementOf("a\r\nb\n", "a\r\nc\n")).toBeUndefined();
});
