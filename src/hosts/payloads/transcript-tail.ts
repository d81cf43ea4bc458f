import { closeSync, constants, fstatSync, openSync, readSync } from "node:fs";
import { attempt } from "../../system/errors.js";
import { type Fields, fieldsOf } from "./tool-input.js";

const TAIL_BYTES = 256 * 1024;
const NEWLINE = 10;
const buffer = Buffer.alloc(TAIL_BYTES);

/**
 * Offers `pick` the entries of a JSON-lines transcript that contain `marker`, newest first and back to the last that
 * contains `barrier`, and returns its first answer. Only the file's end is read, and a transcript is no documented
 * interface, so there may be none.
 */
export function findInTranscript<T>(
  path: string | undefined,
  { marker, barrier }: { marker: string; barrier?: string },
  pick: (entry: Fields) => T | undefined,
): T | undefined {
  const tail = path === undefined ? buffer.subarray(0, 0) : readTail(path);
  for (let at = tail.lastIndexOf(marker); at >= 0 && !(barrier && tail.includes(barrier, at)); ) {
    const start = tail.lastIndexOf(NEWLINE, at) + 1;
    const end = tail.indexOf(NEWLINE, at);
    // The tail's first line is cut, and its last may be half written.
    const found = pick(fieldsOf(attempt(() => JSON.parse(tail.toString("utf8", start, end < 0 ? undefined : end)))));
    if (found !== undefined) return found;
    at = tail.subarray(0, start).lastIndexOf(marker);
  }
  return undefined;
}

function readTail(path: string): Buffer {
  let file: number | undefined;
  try {
    file = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    const from = Math.max(0, fstatSync(file).size - TAIL_BYTES);
    return buffer.subarray(0, readSync(file, buffer, 0, TAIL_BYTES, from));
  } catch {
    // A host writes its transcript late, or not at all.
    return buffer.subarray(0, 0);
  } finally {
    if (file !== undefined) closeSync(file);
  }
}
