// Calls go through `node:http`, because the first `fetch` of a process costs more than a whole short command.
import { Agent, request } from "node:http";
import { text } from "node:stream/consumers";
import type { Paths } from "../config/paths.js";
import { attempt, CortexError, type ErrorCode } from "../system/errors.js";
import { CHALLENGE_HEADER, PROOF_HEADER, type RuntimeRecord, readRuntimeRecord } from "./record.js";

export interface CallOptions {
  body?: unknown;
  headers?: Record<string, string>;
  /** Default: a time limit of 30 s. */
  signal?: AbortSignal;
}

/** Returns the reply's JSON. Throws a `Refusal`, the signal's reason, or Node's error when the server has gone. */
export type Call = <T>(method: string, path: string, options?: CallOptions) => Promise<T>;

/** This home's runtime, which has just proved that it is one. */
export interface RunningRuntime {
  record: RuntimeRecord;
  url: string;
  call: Call;
}

/** The server is well, and answered this one request with an error. */
export class Refusal extends CortexError {}

/** Makes one request, and follows no redirect. */
export type Send = (url: string, method: string, options: CallOptions) => Promise<{ status: number; text: string }>;

/** Under NODE_USE_ENV_PROXY, Node's default agent would take the token and every prompt to the proxy. */
const agent = new Agent({ keepAlive: true, timeout: 5000 });

async function send(url: string, method: string, { body, headers, signal = AbortSignal.timeout(30_000) }: CallOptions) {
  signal.throwIfAborted();
  let giveUp = (): void => undefined;
  return new Promise<{ status: number; proof: unknown; text: string }>((resolve, reject) => {
    const outgoing = request(url, { method, headers, signal, agent }, (reply) => {
      const head = { status: reply.statusCode ?? 0, proof: reply.headers[PROOF_HEADER] };
      text(reply).then((content) => resolve({ ...head, text: content }), reject);
    });
    // Plugins also run on Bun, so the caller's deadline does not rest on how a request reports an abort.
    giveUp = () => reject(signal.reason);
    signal.addEventListener("abort", giveUp);
    outgoing.on("error", reject).end(body === undefined ? undefined : JSON.stringify(body));
    // A signal can outlive its request by far, and its listener would keep the body in memory.
  }).finally(() => signal.removeEventListener("abort", giveUp));
}

/** The API at `url`, local or a team server's. It follows no redirect, so the token goes nowhere else. */
export function apiAt(url: string, token: string, by: Send = send): Call {
  return async <T>(method: string, path: string, options: CallOptions = {}): Promise<T> => {
    const headers = { ...options.headers, authorization: `Bearer ${token}`, "content-type": "application/json" };
    const { status, text } = await by(url + path, method, { ...options, headers });
    const reply = attempt(() => JSON.parse(text));
    if (reply && typeof reply === "object" && status < 300) return reply as T;
    const { error, code, ...details } = reply ?? {};
    if (typeof error === "string" && typeof code === "string") throw new Refusal(code as ErrorCode, error, details);
    throw new CortexError("unavailable", `${url} answered with status ${status}, and not as Cortex does`);
  };
}

/** `undefined` when no runtime answers in time, or when another program does; that program is told no secret. */
export async function connect(paths: Paths, limit: number | AbortSignal = 500): Promise<RunningRuntime | undefined> {
  const record = readRuntimeRecord(paths);
  if (!record) return undefined;
  const url = `http://${record.host}:${record.port}`;
  const signal = typeof limit === "number" ? AbortSignal.timeout(limit) : limit;
  const handshake = { headers: { [CHALLENGE_HEADER]: record.challenge }, signal };
  const health = await send(`${url}/health`, "GET", handshake).catch(() => undefined);
  if (health?.proof !== record.proof) return undefined;
  return { record, url, call: apiAt(url, record.token) };
}
