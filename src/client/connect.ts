import { request } from "node:http";
import { text } from "node:stream/consumers";
import type { Paths } from "../config/paths.js";
import { CortexError, type ErrorCode } from "../system/errors.js";
import { CHALLENGE_HEADER, PROOF_HEADER, type RuntimeRecord, readRuntimeRecord } from "./runtime-file.js";

// On `node:http`, because the first `fetch` of a process costs more than a whole short command.

export interface CallOptions {
  body?: unknown;
  headers?: Record<string, string>;
  /** Default: 30 s. */
  timeoutMs?: number;
  /** In place of `timeoutMs`, for a deadline that several calls share. */
  signal?: AbortSignal;
}

/** This home's runtime, which has just proved that it is one. */
export interface RuntimeConnection {
  record: RuntimeRecord;
  url: string;
  /** Returns the reply's JSON. Throws the runtime's own error, or Node's when it has gone away. */
  call<T>(method: string, path: string, options?: CallOptions): Promise<T>;
}

async function send(
  url: string,
  method: string,
  { body, headers, timeoutMs = 30_000, signal = AbortSignal.timeout(timeoutMs) }: CallOptions,
): Promise<{ status: number; proof: unknown; text: string }> {
  const open = url.startsWith("https:") ? (await import("node:https")).request : request;
  return new Promise((resolve, reject) => {
    open(url, { method, headers, signal }, (reply) => {
      const head = { status: reply.statusCode ?? 0, proof: reply.headers[PROOF_HEADER] };
      text(reply).then((content) => resolve({ ...head, text: content }), reject);
    })
      .on("error", reject)
      .end(body === undefined ? undefined : JSON.stringify(body));
  });
}

function objectIn(json: string): Record<string, unknown> | undefined {
  try {
    const value = JSON.parse(json);
    return typeof value === "object" && value !== null ? value : undefined;
  } catch {
    return undefined;
  }
}

/** The API at `url`, local or a team server's. It follows no redirect, so the token goes nowhere else. */
export function apiAt(url: string, token: string): RuntimeConnection["call"] {
  return async <T>(method: string, path: string, options: CallOptions = {}): Promise<T> => {
    const headers = { ...options.headers, authorization: `Bearer ${token}`, "content-type": "application/json" };
    const { status, text } = await send(url + path, method, { ...options, headers });
    const reply = objectIn(text);
    if (reply && status < 300) return reply as T;
    const { error, code, ...details } = reply ?? {};
    if (typeof error === "string" && typeof code === "string") throw new CortexError(code as ErrorCode, error, details);
    throw new CortexError("unavailable", `${url} answered with status ${status}, and not as Cortex does`);
  };
}

/** `undefined` when no runtime answers in time, or when another program does; that program is told no secret. */
export async function connect(paths: Paths, timeoutMs = 500): Promise<RuntimeConnection | undefined> {
  const record = readRuntimeRecord(paths);
  if (!record) return undefined;
  const url = `http://${record.host}:${record.port}`;
  const handshake = { headers: { [CHALLENGE_HEADER]: record.challenge }, timeoutMs };
  const health = await send(`${url}/health`, "GET", handshake).catch(() => undefined);
  if (health?.proof !== record.proof) return undefined;
  return { record, url, call: apiAt(url, record.token) };
}
