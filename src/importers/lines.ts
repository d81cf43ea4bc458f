import { isUtf8 } from "node:buffer";
import { closeSync, openSync, readSync } from "node:fs";
import { CortexError, messageOf } from "../system/errors.js";
import { isRecord } from "../system/files.js";

export const NOT_JSON = "not valid JSON";

/** Hosts put whole images and tool results on one line. */
const MAX_LINE_BYTES = 64 * 1024 * 1024;
const NEWLINE = 10;
const CHUNK_BYTES = 256 * 1024;
/** A compressed piece is unpacked at once, and can grow 30,000 times. */
const COMPRESSED_CHUNK_BYTES = 4096;

/** A line that is not blank: the object on it, or why there is none. `end` is the byte after it. */
type JsonLine = { number: number; end: number } & (
  | { entry: Record<string, unknown>; fault?: undefined }
  | { entry?: undefined; fault: string }
);

function parse(bytes: Buffer): { entry: Record<string, unknown> } | { fault: string } | undefined {
  let value: unknown;
  if (!isUtf8(bytes)) return { fault: "not UTF-8 text" };
  try {
    const text = bytes.toString().replace(/^\uFEFF/, "");
    if (text.trim() === "") return undefined;
    value = JSON.parse(text);
  } catch {
    // The parser's own message quotes the line, which may hold a secret.
    return { fault: NOT_JSON };
  }
  return isRecord(value) ? { entry: value } : { fault: "not a JSON object" };
}

function* chunksOf(path: string, size: number): Generator<Buffer> {
  const file = openSync(path, "r");
  try {
    for (;;) {
      const chunk = Buffer.allocUnsafe(size);
      const length = readSync(file, chunk);
      if (length === 0) return;
      yield chunk.subarray(0, length);
    }
  } finally {
    closeSync(file);
  }
}

export function startOf(path: string, bytes: number): Buffer {
  const [start = Buffer.alloc(0)] = chunksOf(path, bytes);
  return start;
}

async function* unpackedChunksOf(path: string): AsyncGenerator<Buffer> {
  const { Decompress } = await import("fzstd");
  const ready: Buffer[] = [];
  const stream = new Decompress((data) => ready.push(Buffer.from(data)));
  const unpack = (chunk: Uint8Array, isLast: boolean): Buffer[] => {
    try {
      stream.push(chunk, isLast);
    } catch (error) {
      throw new CortexError("validation", `it is damaged, or not compressed with zstd (${messageOf(error)})`);
    }
    return ready.splice(0);
  };
  for (const chunk of chunksOf(path, COMPRESSED_CHUNK_BYTES)) yield* unpack(chunk, false);
  yield* unpack(new Uint8Array(), true);
}

/**
 * Streams a JSON Lines file, holding one line at a time and none past `maxBytes`. A `.jsonl.zst` file is unpacked on
 * the way. `only` picks the lines that are worth parsing.
 */
export async function* jsonLines(
  file: string | AsyncIterable<Buffer>,
  { maxBytes = MAX_LINE_BYTES, only }: { maxBytes?: number; only?(line: Buffer): boolean } = {},
): AsyncGenerator<JsonLine> {
  let pieces: Buffer[] = [];
  let [number, start, end] = [0, 0, 0];
  const finish = (): JsonLine | undefined => {
    const fault = `the line is longer than the limit of ${maxBytes} bytes`;
    const bytes = pieces.length === 1 ? (pieces[0] as Buffer) : Buffer.concat(pieces);
    const isWanted = only?.(bytes) ?? true;
    const read = end - start > maxBytes ? { fault } : isWanted ? parse(bytes) : undefined;
    [pieces, start] = [[], end];
    number++;
    return read && { number, end, ...read };
  };
  const chunks =
    typeof file !== "string"
      ? file
      : /\.jsonl\.zst$/i.test(file)
        ? unpackedChunksOf(file)
        : chunksOf(file, CHUNK_BYTES);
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
