import fc from "fast-check";
import { expect, test } from "vitest";
import { parseJsonc } from "../../system/files.js";
import { json } from "./json-edit.js";

const parse = (text) => parseJsonc(text.replace(/^\uFEFF/, ""), "file");
const setJson = json.set;
const removeJson = (text, path) => json.remove(text, path, "file");
const appendItem = (text, path, value) => json.setItem(text, path, -1, value, "file");
const replaceItem = (text, path, index, value) => json.setItem(text, path, index, value, "file");
const removeItem = (text, path, index) => json.setItem(text, path, index, undefined, "file");
const PATH = ["mcp", "cortex"];
const VALUE = { command: ["a b", 'c"'] };

test.each([
  "{}",
  "{\n}\n",
  '{"a":1}',
  '\uFEFF{\r\n\t"a": 1\r\n}\r\n',
  '{\n  "a": 1, // mine\n}',
  '{\n  "a": "http://x" // mine\n  // more\n}',
  "// top\n{ /* nothing yet */ }",
  '{\n    "mcp": {\n        "other": {}\n    },\n    "z": [1, 2]\n}',
])("adding to %j keeps the rest, and removing gives it back", (text) => {
  const added = setJson(text, PATH, VALUE, "file");
  expect(parse(added)).toEqual({ ...parse(text), mcp: { ...parse(text).mcp, cortex: VALUE } });
  expect(setJson(added, PATH, VALUE, "file")).toBe(added);
  expect(removeJson(added, parse(text).mcp ? PATH : ["mcp"])).toBe(text);
});

test("any layout survives the round trip, and removing any property leaves valid JSON", () => {
  const gap = fc.constantFrom("", " ", "\n  ", " /* c */ ", " // c\n");
  const property = fc.tuple(gap, gap, fc.jsonValue({ maxDepth: 1 }), gap);
  fc.assert(
    fc.property(fc.array(property, { minLength: 1, maxLength: 3 }), fc.boolean(), gap, (properties, trailing, last) => {
      const parts = properties.map(([a, b, value, c], index) => `${a}"k${index}":${b}${JSON.stringify(value)}${c}`);
      const text = `{${parts.join(",")}${trailing ? "," : ""}${last}}`;
      const added = setJson(text, PATH, VALUE, "file");
      expect(parse(added)).toEqual({ ...parse(text), mcp: { cortex: VALUE } });
      expect(removeJson(added, ["mcp"])).toBe(text);
      for (const name of Object.keys(parse(text))) {
        const { [name]: _removed, ...rest } = parse(text);
        expect(parse(removeJson(text, [name]))).toEqual(rest);
      }
    }),
    { numRuns: 500 },
  );
});

test("an empty file gets an object, and a value in the way is refused", () => {
  expect(parse(setJson("// empty", PATH, 1, "file"))).toEqual({ mcp: { cortex: 1 } });
  expect(() => setJson('{"mcp": []}', PATH, 1, "file")).toThrow('file: "mcp" is not an object');
});

test.each(['{"a":[]}', '{"a":[1,]}', '\uFEFF{\r\n\t"a": [\r\n\t\t1 // one\r\n\t]\r\n}'])(
  "an item that is appended to %j and removed leaves the text as it was",
  (text) => {
    const appended = appendItem(text, ["a"], { b: 1 });
    const list = parseJsonc(appended.replace("\uFEFF", ""), "file").a;
    expect(list.at(-1)).toEqual({ b: 1 });
    expect(removeItem(replaceItem(appended, ["a"], list.length - 1, 2), ["a"], list.length - 1)).toBe(text);
  },
);

test("removing an item keeps the comments around it", () => {
  expect(removeItem('{"a":[1, // one\n2]}', ["a"], 1)).toBe('{"a":[1 // one\n]}');
  expect(removeItem('{"a":[1 /* x */, 2]}', ["a"], 0)).toBe('{"a":[/* x */ 2]}');
});
