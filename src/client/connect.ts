import { request } from "node:http";
import { text } from "node:stream/consumers";
import type { Paths } from "../config/paths.js";
import { CortexError, type ErrorCode } from "../diagnostics/errors.js";
import { CHALLENGE_HEADER, PROOF_HEADER, type RuntimeRecord, readRuntimeRecord } from "./runtime-file.js";

// On `node:http`, because the first `fetch` of a process costs more than a whole short command.

export interface CallOptions {
  body?: unknown;
  headers?: Record<string, string>;
  /** Default: 30 s. */
  timeoutMs?: number;
}

/** This home's runtime, which has just proved that it is one. */
export interface RuntimeConnection {
  record: RuntimeRecord;
  url: string;
  /** Returns the reply's JSON. Throws the runtime's own error, or Node's when it has gone away. */
  call<T>(method: string, path: string, options?: CallOptions): Promise<T>;
}

function send(
  url: string,
  method: string,
  { body, headers, timeoutMs = 30_000 }: CallOptions,
): Promise<{ status: number; proof: unknown; text: string }> {
  return new Promise((resolve, reject) => {
    request(url, { method, headers, signal: AbortSignal.timeout(timeoutMs) }, (reply) => {
      const head = { status: reply.statusCode ?? 0, proof: reply.headers[PROOF_HEADER] };
      text(reply).then((content) => resolve({ ...head, text: content }), reject);
    })
      .on("error", reject)
      .end(body === undefined ? undefined : JSON.stringify(body));
  });
}

/** `undefined` when no runtime answers in time, or when another program does; that program is told no secret. */
export async function connect(paths: Paths, timeoutMs = 500): Promise<RuntimeConnection | undefined> {
  const record = readRuntimeRecord(paths);
  if (!record) return undefined;
  const url = `http://${record.host}:${record.port}`;
  const handshake = { headers: { [CHALLENGE_HEADER]: record.challenge }, timeoutMs };
  const health = await send(`${url}/health`, "GET", handshake).catch(() => undefined);
  if (health?.proof !== record.proof) return undefined;
  return {
    record,
    url,
    async call<T>(method: string, path: string, options: CallOptions = {}): Promise<T> {
      const headers = {
        ...options.headers,
        authorization: `Bearer ${record.token}`,
        "content-type": "application/json",
      };
      const reply = await send(url + path, method, { ...options, headers });
      if (reply.status < 300) return JSON.parse(reply.text) as T;
      const { error, code, ...details } = JSON.parse(reply.text) as { error: string; code: ErrorCode };
      throw new CortexError(code, error, details);
    },
  };
}
