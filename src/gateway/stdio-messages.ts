// Reads a server's output as messages. The SDK's reader drops one that has `null` for a field that is absent, such as
// `"error": null`, so the caller would wait out its whole limit for a call that has run.
import { type JSONRPCMessage, parseJSONRPCMessage } from "@modelcontextprotocol/client";
import { attempt } from "../system/errors.js";
import { isRecord } from "../system/files.js";

const MAX_MESSAGE_BYTES = 32 * 1024 * 1024;

function parse(line: string): JSONRPCMessage {
  const message = JSON.parse(line);
  for (const key of ["result", "error", "params"]) {
    if (message[key] === null) delete message[key];
    else if (isRecord(message[key]) && message[key]._meta === null) delete message[key]._meta;
  }
  return parseJSONRPCMessage(message);
}

/** Skips a line that is no message, since many servers log to their output. */
export async function* stdioMessages(output: AsyncIterable<Buffer>): AsyncGenerator<JSONRPCMessage> {
  let parts: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of output) {
    for (let from = 0; from < chunk.length; ) {
      const end = chunk.indexOf("\n", from) + 1 || chunk.length;
      parts.push(chunk.subarray(from, end));
      bytes += end - from;
      from = end;
      if (bytes > MAX_MESSAGE_BYTES) throw new Error(`a message exceeded the limit of ${MAX_MESSAGE_BYTES} bytes`);
      if (chunk[end - 1] !== 0x0a) break;
      const message = attempt(() => parse(Buffer.concat(parts).toString()));
      [parts, bytes] = [[], 0];
      if (message) yield message;
    }
  }
}
