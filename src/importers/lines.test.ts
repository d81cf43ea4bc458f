import { Readable } from "node:stream";
import fc from "fast-check";
import { expect, test } from "vitest";
import { jsonLines } from "./lines.js";

async function read(bytes, size, maxBytes?) {
  const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, at) =>
    bytes.subarray(at * size, (at + 1) * size),
  );
  const lines = [];
  for await (const { number, entry, fault } of jsonLines(Readable.from(chunks), { maxBytes }))
    lines.push([number, entry ?? fault]);
  return lines;
}

test("gives the same objects however the file is saved and cut into chunks", async () => {
  const entries = fc.array(fc.record({ text: fc.string({ unit: "grapheme" }) }, { noNullPrototype: true }));
  const saving = [fc.constantFrom("", "\uFEFF"), fc.constantFrom("\n", "\r\n"), fc.constantFrom("", "\n", "\r\n \n")];
  await fc.assert(
    fc.asyncProperty(entries, ...saving, fc.integer({ min: 1, max: 40 }), async (objects, mark, end, tail, size) => {
      const bytes = Buffer.from(mark + objects.map((object) => JSON.stringify(object)).join(end) + tail);
      expect(await read(bytes, size)).toEqual(objects.map((object, index) => [index + 1, object]));
    }),
    { seed: 1 },
  );
});

test("names each bad line without quoting it, and goes on", async () => {
  const bytes = Buffer.from(`{"secret\n\n[1]\n{"a":"\xff"}\n{"a":"${"x".repeat(50)}"}\n{"a":1}`, "latin1");
  expect(await read(bytes, 7, 40)).toEqual([
    [1, "not valid JSON"],
    [3, "not a JSON object"],
    [4, "not UTF-8 text"],
    [5, "the line is longer than the limit of 40 bytes"],
    [6, { a: 1 }],
  ]);
});
