import { expect, test } from "vitest";
import { moment } from "./fields.js";

test.each([
  "2026-01-31T08:30:00Z",
  "2026-01-31T08:30:00",
  "2026-01-31 08:30:00",
  "2026-01-31T09:30:00+01:00",
  "2026-01-31T09:30:00.000+0100",
  "2026-01-31 09:30:00 +0100 CET",
  1_769_848_200_000,
])("%s is read as that moment", (value) => {
  expect(moment.parse(value)).toBe("2026-01-31T08:30:00.000Z");
});

test("a date whose day and month could be either way round is refused", () => {
  expect(() => moment.parse("01/02/2026 08:30")).toThrow("must be a time such as");
});
