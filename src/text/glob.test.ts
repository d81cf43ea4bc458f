import fc from "fast-check";
import { expect, test } from "vitest";
import { globMatcher, wildcardMatcher, wordMatcher } from "./glob.js";
import { regexMatcher } from "./user-regex.js";

test.each([
  ["*.ts", ".a.ts", "a/b.ts"],
  ["**/*.{ts,tsx}", "a/b/c.tsx", "a/b/c.js"],
  ["a/**/b", "a/b", "a/xb"],
  ["a/**", "a/.b/c", "ab"],
  ["{src/**,lib/{a,b}}/?.[jt]s", "lib/b/x.js", "lib/c/x.js"],
  ["v[!0-4]", "v5", "v4"],
  ["{08..11}.sql", "09.sql", "12.sql"],
  ["(a)/[id]/{x}/{y", "(a)/[id]/{x}/{y", "a/i/x/y"],
  ["a\\*", "a*", "ab"],
])("%j matches %j and not %j", (glob, yes, no) => {
  expect([yes, no].map(globMatcher(glob))).toEqual([true, false]);
});

test("a glob agrees with the regular expression that it stands for", () => {
  const sources = { a: "a", b: "b", "/": "/", "?": "[^/]", "*b": "[^/]*b", "{a,b/}": "(a|b/)", "/**/a": "/(.*/)?a" };
  const globs = fc.array(fc.constantFrom(...Object.keys(sources)), { maxLength: 5 });
  const texts = fc.string({ unit: fc.constantFrom("a", "b", "/"), maxLength: 6 });
  const agrees = (parts, text) =>
    globMatcher(parts.join(""))(text) === new RegExp(`^${parts.map((part) => sources[part]).join("")}$`).test(text);
  fc.assert(fc.property(globs, texts, agrees), { seed: 1, numRuns: 3000 });
});

test("patterns on which backtracking would never end are answered", () => {
  const text = "a".repeat(5000);
  for (const matcher of [globMatcher, wordMatcher, wildcardMatcher]) {
    expect([text, `${text}b`].map(matcher(`${"*a".repeat(30)}*b`))).toEqual([false, true]);
  }
  expect(globMatcher(`${"{a,a*}".repeat(40)}b`)(text)).toBe(false);
  expect([text, `${text}b`].map(regexMatcher("^(a+)+b"))).toEqual([false, true]);
  expect([text, "ab", "Read"].map(regexMatcher("^(?!Read)(a+)+b"))).toEqual([false, true, false]);
});
