import fc from "fast-check";
import { expect, test } from "vitest";
import { writeFiles } from "../../../test/support/home.js";
import { toolRig } from "../../../test/support/tool-calls.js";
import { commentChecker } from "./comment-checker.js";
import { commentsIn } from "./extract.js";
import { faultOf } from "./judge.js";

const faults = (text, path = "a.ts") => commentsIn(path, text).flatMap((comment) => faultOf(comment) ?? []);

test.each([
  ["// Added a null check\nif (a) b();", "narrates the change"],
  ["// Changed from 5 to 10\nconst n = 10;", "narrates the change"],
  ["const n = 10; // NEW", "narrates the change"],
  ["/* Now uses the cache */\nget();", "narrates the change"],
  ["// ... rest of the code\n", "narrates the change"],
  ["// Increment the counter\ncounter++;", "restates the code"],
  ["// Loop over the users\nfor (const user of users) {", "restates the code"],
  ["user.name = name; // set the user's name", "restates the code"],
])("flags %j", (text, fault) => expect(faults(text)).toEqual([fault]));

test.each([
  "// Removed nodes are freed by the next sweep\nsweep();",
  "// Changed to a list because order matters\nconst a = [];",
  "// Servers drop idle sockets after 30 s\nconst timeout = 25;",
  "/** Get the user */\nfunction getUser() {}",
  "// given a user\nconst user = given();",
  "// eslint-disable-next-line\neslint.disable(next, line);",
  "// TODO: increment counter\ncounter++;",
  'const a = "// Added a check", b = `\n// Added a check\n`, c = /[//]Added a/;',
])("passes %j", (text) => expect(faults(text)).toEqual([]));

test("knows each language's markers, and no prose", () => {
  expect(faults('"""\n# Added a check\n"""\n# return the total\nreturn total', "a.py")).toEqual(["restates the code"]);
  expect(faults("-- Added an index\n", "a.sql")).toEqual(["narrates the change"]);
  expect(faults("# Added a section\n", "CHANGELOG.md")).toEqual([]);
});

test("every comment that it finds is at the line that it gives", () => {
  const source = fc.string({
    unit: fc.constantFrom("a", " ", "\n", "\r\n", "//", "/*", "*/", '"', "`", "\\", "=", "/"),
  });
  fc.assert(
    fc.property(source, (text) =>
      commentsIn("a.ts", text).every(({ line, source }) => text.split("\n")[line - 1].includes(source.split("\n")[0])),
    ),
  );
});

test("flags only what the change added, also when it rewrites the file", async () => {
  const old = "// Added a check\ncheck();\n";
  const config = { comment_checker: { custom_prompt: "House style." } };
  const { run, write, edit, after, root } = await toolRig([commentChecker], { files: { "a.ts": old }, config });
  const text = `${old}// Increment count\ncount++;\n`;
  const { inject } = await run(write("a.ts", text), () => writeFiles(root, { "a.ts": text }));
  expect(inject.text.split("\n").slice(1)).toEqual(['- "a.ts:3" restates the code: "Increment count"', "House style."]);
  expect(
    await run(edit("a.ts", text, `${text}// Why\n`), () => writeFiles(root, { "a.ts": `${text}// Why\n` })),
  ).toEqual({});
  expect(await after(write("b.ts", text), { failed: true })).toEqual({});
});
