import fc from "fast-check";
import { expect, test } from "vitest";
import { coversEveryScope, scopeMatcher, splitGlobs } from "./glob.js";

test.each([
  ["*", "git:github.com/acme/app", true],
  ["git:*/acme/*", "git:github.com/acme/team/app", true],
  ["git:github.com/acme/*", "git:github.com/acme-evil/app", false],
  ["git:github.com/acme/*", "git:githubXcom/acme/app", false],
  ["app", "App", false],
  ["app", "app2", false],
  ["ab*ba", "aba", false],
  ["a?[b]{c,d}%_", "a?[b]{c,d}%_", true],
  ["a?", "ab", false],
  ["!app", "other", false],
  ["a\\*", "a*", true],
  ["a\\*", "ab", false],
  ["C:\\src\\\\*", "C:\\src\\app", true],
])("%s on %s is %s", (glob, id, expected) => {
  expect(scopeMatcher([glob])(id)).toBe(expected);
});

test("agrees with the regular expression that a glob stands for", () => {
  const text = (...units) => fc.string({ unit: fc.constantFrom(...units), maxLength: 7 });
  fc.assert(
    fc.property(text("a", "/", "*"), text("a", "/"), (glob, id) => {
      expect(scopeMatcher([glob])(id)).toBe(new RegExp(`^${glob.replaceAll("*", ".*")}$`).test(id));
    }),
    { numRuns: 2000 },
  );
});

test("no glob matches nothing, and only stars alone cover everything", () => {
  expect(scopeMatcher([])("app")).toBe(false);
  expect([["a", "**"], ["*a"], ["\\*"], []].map(coversEveryScope)).toEqual([true, false, false, false]);
});

test("a list splits at commas that are not escaped", () => {
  const globs = splitGlobs(" a/* , b\\,c,,");
  expect(globs).toEqual(["a/*", "b\\,c"]);
  expect(scopeMatcher(globs)("b,c")).toBe(true);
});
