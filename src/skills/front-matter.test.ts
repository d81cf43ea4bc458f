import fc from "fast-check";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { CortexError } from "../system/errors.js";
import { parseFrontMatter } from "./front-matter.js";

const parse = (text) => parseFrontMatter(text, "SKILL.md");

test.each([
  ["---\nname: a\n---\nBody\n", { name: "a" }],
  ["\r\n--- \r\nname: a\r\n---\r\n\r\nBody\r\n", { name: "a" }],
  ["---\n---\nBody", {}],
  ["Body", {}],
  [
    "---\nname:\u00A0a\u00A0b\nmcp:\n\u00A0\u00A0args:\n\u00A0\u00A0-\u00A0x\n---\nBody",
    { name: "a\u00A0b", mcp: { args: ["x"] } },
  ],
  ["---\nglobs: **/*.ts, *.js\nalwaysApply: true\n---\nBody", { globs: "**/*.ts, *.js", alwaysApply: true }],
  [
    "---\ndescription: Use when: asked\npaths: [a, b]\n---\nBody",
    { description: "Use when: asked", paths: ["a", "b"] },
  ],
  ["---\nargument-hint: [pr] [who]\n---\nBody", { "argument-hint": "[pr] [who]" }],
  ["---\ndescription: >\n  two\n  lines\n---\nBody", { description: "two lines\n" }],
  ['---\npaths: [\n  "a",\n]\n---\nBody', { paths: ["a"] }],
])("reads %j", (text, data) => {
  expect(parse(text)).toEqual({ data, body: "Body" });
});

test.each([
  ["---\nname: a\nBody", /no closing/],
  ["---\nname: a\nname: b\n---\n", /line 3/],
  ["---\n- a\n---\n", /key: value/],
  [`---\na: ${"x".repeat(70_000)}\n---\n`, /64 KiB/],
])("names the fault in case %#", (text, cause) => {
  expect(() => parse(text)).toThrow(cause);
});

test("valid YAML keeps its meaning", () => {
  const value = fc.oneof(fc.string(), fc.integer(), fc.boolean(), fc.array(fc.string()));
  fc.assert(
    fc.property(fc.dictionary(fc.stringMatching(/^[a-z]{1,8}$/), value, { minKeys: 1 }), (data) => {
      expect(parse(`---\n${stringify(data)}---\nBody`).data).toEqual(data);
    }),
  );
});

test("any text is read or refused with a message", () => {
  fc.assert(
    fc.property(fc.array(fc.string()), (lines) => {
      try {
        expect(parse(`---\n${lines.join("\n")}\n---\n`).data).toBeTypeOf("object");
      } catch (error) {
        expect(error).toBeInstanceOf(CortexError);
      }
    }),
  );
});
