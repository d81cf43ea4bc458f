import { Readable } from "node:stream";
import { expect, test } from "vitest";
import { stdioMessages } from "./stdio-messages.js";

const read = (chunks) => Readable.from(stdioMessages(Readable.from(chunks))).toArray();
const line = (fields) => `${JSON.stringify({ jsonrpc: "2.0", ...fields })}\r\n`;

test("null for an absent field loses no message, however the output is cut", async () => {
  const error = { code: -1, message: "no" };
  const output = Buffer.from(
    [
      "Listening…\n\nnull\n{}\n",
      line({ id: 1, result: { _meta: null, structuredContent: { é: null } }, error: null }),
      line({ id: 2, result: null, error }),
      line({ method: "notifications/tools/list_changed", params: null }),
    ].join(""),
  );
  for (const chunks of [[output], [...output].map((byte) => Buffer.of(byte))]) {
    expect(await read(chunks)).toEqual([
      { jsonrpc: "2.0", id: 1, result: { structuredContent: { é: null } } },
      { jsonrpc: "2.0", id: 2, error },
      { jsonrpc: "2.0", method: "notifications/tools/list_changed" },
    ]);
  }
});

test("a line without an end is not kept past the limit", async () => {
  await expect(read(Array(33).fill(Buffer.alloc(1024 * 1024, "x")))).rejects.toThrow("exceeded the limit");
});
