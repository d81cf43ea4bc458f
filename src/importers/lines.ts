import { createReadStream } from "node:fs";
import { isRecord } from "../system/files.js";

/** Hosts put whole images and tool results on one line. */
const MAX_LINE_BYTES = 64 * 1024 * 1024;
const NEWLINE = 10;
const utf8 = new TextDecoder("utf-8", { fatal: true });

/** A line that is not blank: the object on it, or why there is none. `end` is the byte after it. */
type JsonLine = { number: number; end: number } & (
  | { entry: Record<string, unknown>; fault?: undefined }
  | { entry?: undefined; fault: string }
);

function parse(bytes: Buffer): { entry: Record<string, unknown> } | { fault: string } | undefined {
  let value: unknown;
  try {
    const text = utf8.decode(bytes);
    if (text.trim() === "") return undefined;
    value = JSON.parse(text);
  } catch (error) {
    // The parser's own message quotes the line, which may hold a secret.
    return { fault: error instanceof SyntaxError ? "not valid JSON" : "not UTF-8 text" };
  }
  return isRecord(value) ? { entry: value } : { fault: "not a JSON object" };
}

/** Streams a JSON Lines file, holding one line at a time and none past `maxBytes`. */
export async function* jsonLines(
  file: string | AsyncIterable<Buffer>,
  maxBytes = MAX_LINE_BYTES,
): AsyncGenerator<JsonLine> {
  let pieces: Buffer[] = [];
  let [number, start, end] = [0, 0, 0];
  const finish = (): JsonLine | undefined => {
    const fault = `the line is longer than the limit of ${maxBytes} bytes`;
    const read = end - start > maxBytes ? { fault } : parse(Buffer.concat(pieces));
    [pieces, start] = [[], end];
    number++;
    return read && { number, end, ...read };
  };
  const chunks: AsyncIterable<Buffer> = typeof file === "string" ? createReadStream(file) : file;
  for await (const chunk of chunks) {
    for (let from = 0; from < chunk.length; ) {
      const newline = chunk.indexOf(NEWLINE, from);
      const to = newline < 0 ? chunk.length : newline + 1;
      end += to - from;
      if (end - start <= maxBytes) pieces.push(chunk.subarray(from, to));
      from = to;
      const line = newline >= 0 && finish();
      if (line) yield line;
    }
  }
  const last = finish();
  if (last) yield last;
}
