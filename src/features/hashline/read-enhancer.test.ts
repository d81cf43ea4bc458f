import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { toolRig } from "../../../test/support/tool-calls.js";
import { hashlineReadEnhancer } from "./read-enhancer.js";
import { applyEdit } from "./tool.js";

const options = { host: "opencode", files: { "a.txt": "\uFEFFone\r\n\r\nlong line\r\n" } };
const output = "<content>\n1: one\n2: \n3: long... (line truncated)\n</content>";

test("anchors the lines that were shown whole, and an edit can use them", async () => {
  const { after, read, root, path } = await toolRig([hashlineReadEnhancer], options);
  const shown = (await after(read("a.txt"), { output })).replaceOutput.output;
  expect(shown).toMatch(/^<content>\n1#\w{6}\|one\n2#\w{6}\|\n3: long/);
  applyEdit({ filePath: "a.txt", edits: [{ op: "replace", pos: shown.match(/1#\w+/)[0], lines: "1" }] }, root);
  expect(readFileSync(path("a.txt"), "utf8")).toBe("\uFEFF1\r\n\r\nlong line\r\n");
});

test("adds none where they would be of no use", async () => {
  const on = await toolRig([hashlineReadEnhancer], options);
  expect(await on.after(on.read("a.txt"), { output }, { anchoredEdit: false })).toEqual({});
  expect(await on.after(on.read("."), { output })).toEqual({});
  const off = await toolRig([hashlineReadEnhancer], { ...options, config: { hashline: false } });
  expect(await off.after(off.read("a.txt"), { output })).toEqual({});
});
